"""The four policies on the bundled dialogs, as recognition gets worse."""

import argparse

from abduce.decide import METHODS, load_model, simulate, solve

DIALOGS = {7: "dialog.basics", 17: "dialog"}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=500)
    parser.add_argument("--seconds", type=float, default=3)
    options = parser.parse_args()
    rows = {"per_dialog": [], "value": []}
    for states, name in DIALOGS.items():
        for error in (0.1, 0.2, 0.3, 0.4):
            model = load_model(name, error=error)
            policies = [solve(model, method, seconds=options.seconds) for method in METHODS]
            results = [simulate(policies[0], runs=options.runs, forgetful=True)]
            results += [simulate(policy, runs=options.runs) for policy in policies]
            for measure, table in rows.items():
                cells = ["{:.1f} ± {:.1f}".format(*getattr(r, measure)) for r in results]
                table.append([str(states), f"{error:.0%}", *cells])
    for measure, table in rows.items():
        header = ["States", "Error", "mdp, forgetful", *METHODS]
        print(f"\n{measure}\n")
        for row in (header, ["---:"] * len(header), *table):
            print(f"| {' | '.join(row)} |")


if __name__ == "__main__":
    main()
