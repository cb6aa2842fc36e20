"""The commands that find a policy, try it out, and talk to it."""

from __future__ import annotations

import re
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from abduce import files
from abduce.cli.options import Commands, add_json, add_repeated, positive
from abduce.cli.output import ANSWERED, CUT_SHORT, complain, emit, figure, say, table
from abduce.errors import CutShort, Error
from abduce.knowledge_base import COMPILED, load

if TYPE_CHECKING:
    from abduce.decide import Conversation, Dialog, Estimate, Model, Policy

_METHODS = "mdp, qmdp, amdp or point-based"
_CONFIDENCE = re.compile(r"(.*)@ *([0-9]*\.?[0-9]+)\s*", re.DOTALL).fullmatch
_FAINT = 0.01


def declare(commands: Commands) -> None:
    sub = _add_model(commands.add(solve, "dialog -o robot.policy", kb=False))
    sub.add_argument("--method", default="point-based", help=f"{_METHODS} (the default)")
    sub.add_argument("-o", "--output", metavar="FILE", help="save the policy")
    sub.add_argument("--write-pomdp", metavar="FILE", help="write the model in Cassandra's format")

    sub = _add_model(commands.add(simulate, "dialog --error 0.3 --plot rewards.png", kb=False))
    add_repeated(sub, "--method", "METHOD", f"{_METHODS} (default: all four)")
    add_repeated(sub, "--policy", "FILE", "a saved policy")
    sub.add_argument("--runs", type=positive, default=200, metavar="N", help="default 200")
    meaning = "in a run (default: the horizon, or until the discount falls to 0.001)"
    sub.add_argument("--steps", type=positive, metavar="N", help=meaning)
    sub.add_argument("--plot", metavar="FILE", help="draw the rewards, as .png, .svg or .pdf")

    sub = _add_model(commands.add(chat, "dialog", kb=False))
    either = sub.add_mutually_exclusive_group()
    either.add_argument("--method", default="amdp", help=f"{_METHODS} (default amdp)")
    either.add_argument("--policy", metavar="FILE", help="a saved policy")


def _add_model(sub: ArgumentParser) -> ArgumentParser:
    add = sub.add_argument
    add("model", metavar="MODEL", help="a .pomdp file, or a knowledge base with a dialog")
    add("--error", type=float, metavar="P", help="the dialog's recognition error, from 0 to 1")
    add("--horizon", type=positive, metavar="N", help="plan for this many steps, not for ever")
    add("--seconds", type=float, default=5.0, metavar="N", help="time to solve in (default 5)")
    add("--seed", type=int, default=0, metavar="N", help="for the random choices (default 0)")
    add_json(sub)
    return sub


def _dialog(options: Namespace) -> Dialog:
    from abduce.decide import load_dialog

    compiled = Path(options.model).suffix.lower() == COMPILED
    return load_dialog(load(options.model) if compiled else options.model, error=options.error)


def _solved(model: Model, method: str, options: Namespace) -> Policy:
    from abduce import decide

    limits = {name: getattr(options, name) for name in ("seconds", "horizon", "seed")}
    return decide.solve(model, method, **limits)


def solve(options: Namespace) -> int:
    """Find a policy for a dialog or a .pomdp file."""
    from abduce import decide

    outputs = [Path(name) for name in (options.write_pomdp, options.output) if name]
    _check_outputs(outputs, Path(options.model))
    model = _dialog(options).model
    if options.write_pomdp:
        decide.write_pomdp(model, options.write_pomdp)
    with files.written(options.output) if options.output else nullcontext() as draft:
        if draft:
            draft.touch()  # A bad path should show before the search, not after it.
        policy = _solved(model, options.method, options)
        if draft:
            policy.save(draft)
    first = policy.action(model.start)
    if options.json:
        fields = ("method", "horizon", "bounds", "complete")
        emit({name: getattr(policy, name) for name in fields} | {"action": first})
        return ANSWERED
    horizon = f", horizon {policy.horizon}" if policy.horizon else ""
    say(f"{model.size}, discount {model.discount:g}{horizon}")
    say(f"The {policy.method} policy begins with {first}.")
    if policy.bounds:
        lower, upper = map(figure, policy.bounds)
        if policy.complete:
            say(f"Its value is {lower}, which is the best possible.")
        else:
            say(f"The best possible value is between {lower} and {upper}.")
            say(f"{options.seconds:g} s of processor time ran out; more --seconds may narrow that.")
    else:
        say("This method gives no bounds; `abduce simulate` measures what it earns.")
    for path in outputs:
        say(f"Wrote {path}.")
    return ANSWERED


def _check_outputs(outputs: list[Path], model: Path) -> None:
    for path in outputs:
        if path.suffix.lower() == ".tac" or path.resolve() == model.resolve():
            raise Error(f"{path} would take the place of a model", hint="write to another file")
    if len({path.resolve() for path in outputs}) < len(outputs):
        raise Error(f"the policy and the model cannot both be written to {outputs[0]}")


def simulate(options: Namespace) -> int:
    """Compare what policies earn in a dialog or a .pomdp file."""
    from abduce import decide
    from abduce.decide.plot import check_plot

    if options.plot:
        check_plot(options.plot)
    model = _dialog(options).model
    policies = {path: decide.load_policy(path) for path in options.policy}
    status = ANSWERED
    for method in options.method or (() if policies else decide.METHODS):
        try:
            policies[method] = _solved(model, method, options)
        except CutShort as error:
            if options.method:
                raise
            complain(f"cut short: {error}")
            status = CUT_SHORT
    # Policies can only be compared over one length of run.
    horizons = [policy.horizon for policy in policies.values() if policy.horizon]
    steps = options.steps or min(horizons, default=options.horizon)
    results = {
        name: decide.simulate(policy, model, runs=options.runs, steps=steps, seed=options.seed)
        for name, policy in policies.items()
    }
    runs, steps = next(iter(results.values())).rewards.shape
    heading = f"{runs:,} runs of {steps:,} steps"
    if options.plot:
        decide.plot_rewards(results, options.plot, f"{options.model}: {heading}")
    fields = ["value", "per_step", *["per_dialog"] * bool(model.ends)]
    found = {name: [getattr(result, field) for field in fields] for name, result in results.items()}
    if options.json:
        listed = [
            {"policy": name} | {f: e and e._asdict() for f, e in zip(fields, row, strict=True)}
            for name, row in found.items()
        ]
        emit({"runs": runs, "steps": steps, "policies": listed})
    else:
        header = ["policy", *(f"{field.replace('_', ' ')}>" for field in fields)]
        rows = [[name, *map(_estimate, row)] for name, row in found.items()]
        say(f"Mean reward ± standard error, over {heading}:", *table(header, rows))
    return status


def _estimate(found: Estimate | None) -> str:
    """With as many decimals as give the error two digits."""
    if found is None:
        return "-"
    if found.error <= 1e-9 * abs(found.mean):
        return f"{figure(found.mean)} ± 0"
    places = max(0, 1 - int(f"{found.error:.1e}".partition("e")[2]))
    return f"{found.mean:.{places}f} ± {found.error:.{places}f}"


def chat(options: Namespace) -> int:
    """Type to a dialog, and see its belief, entropy and action."""
    from abduce import decide

    dialog = _dialog(options)
    saved = options.policy and decide.load_policy(options.policy)
    talk = decide.Conversation(dialog, saved or _solved(dialog.model, options.method, options))
    if sys.stdin.isatty():
        complain(f"It listens for: {', '.join(dialog.model.observations)}.")
        complain("End a line with @0.6 to give a recogniser's confidence. Ctrl-D leaves.")
    _show(talk, None, options.json)
    replies = _replies(echo=not options.json)
    while not talk.over and (line := next(replies, None)) is not None:
        try:
            rated = _CONFIDENCE(line)
            heard = talk.hear(rated[1], float(rated[2])) if rated else talk.hear(line)
        except Error as error:
            if not sys.stdin.isatty():
                raise
            complain(f"error: {error}")
        else:
            _show(talk, heard, options.json)
    return ANSWERED


def _replies(echo: bool) -> Iterator[str]:
    typing = sys.stdin.isatty()
    while True:
        try:
            line = input("you> " if typing and echo else "")
        except EOFError:
            return
        except UnicodeDecodeError:
            raise Error("standard input is not UTF-8 text") from None
        if echo and not typing:
            say(f"you> {line.strip()}")
        yield line


def _show(talk: Conversation, heard: dict[str, float] | None, as_json: bool) -> None:
    if as_json:
        fields = ("belief", "entropy", "action", "says")
        emit({"heard": heard or {}} | {name: getattr(talk, name) for name in fields})
    else:
        if heard is not None:
            words = (name if sure == 1 else f"{name} ({sure:.2g})" for name, sure in heard.items())
            say(f"  heard    {', '.join(words) or 'nothing it knows'}")
        likely = list(talk.belief.items())[:3]
        shown = (f"{name} {p:.2f}" for name, p in likely if p >= _FAINT * likely[0][1])
        say(f"  belief   {', '.join(shown)}", f"  entropy  {talk.entropy:.2f} bits")
        say(f"  action   {talk.action}", *[f"it> {talk.says}"] * bool(talk.says))
    sys.stdout.flush()
