"""An agent watches a made-up evening in a flat, spots a risk, and says why."""

import abduce

EVENING = [
    (0, "enter", "ann", "kitchen"),
    (1, "take_out", "ann", "soup"),
    (2, "turn_on", "ann", "stove"),
    (4, "stir", "ann"),
    (6, "enter", "ann", "living_room"),
    (7, "turn_on", "ann", "television"),
]
RISKS = ["stove_left_on", "fall", "missed_medication", "double_dose"]

watcher = abduce.load("home").recognizer()
watcher.focus(tactics=RISKS)
for minute in range(30):
    watcher.observe({"time": 60 * minute})  # Time passes even when no sensor fires.
    for _, action, *args in (event for event in EVENING if event[0] == minute):
        watcher.observe({"action": action, "args": args, "time": 60 * minute})
    if risk := next((h for h in watcher.hypotheses() if h.complete and h.belief > 0.5), None):
        print(f"Minute {minute}: {risk.tactic}, belief {risk.belief:.2f}, utility {risk.eu:.0f}")
        for step in (*risk.steps, *risk.absences):
            print(f"  {step.status} {step.action}: {step.why}")
        break
