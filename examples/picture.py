"""Draw a made-up attack, caught in the middle: python examples/picture.py > docs/attack.svg

The observer missed Bea's pass, and the cut-back and the shot are still to come.
"""

import abduce
from abduce.soccer.pitch import picture

TACTIC = """
use soccer.actions.

tactic wing_attack(A, B, C, D) {
  roles A, B, C, D.
  prior 0.05.
  pass(A, B).
  pass(B, C) within 5 s.
  carry(C) within 8 s.
  run(D) within 3 s.
  pass(C, D) within 5 s.
  shot(D) within 3 s.
}
"""
FIELDS = ("time", "action", "args", "x", "y", "end_x", "end_y")
ROWS = [
    (1.0, "pass", ["Ada", "Bea"], 48, 36, 63, 27),
    (5.5, "carry", ["Cyd"], 77, 9, 98, 12),
    (6.5, "run", ["Dot"], 74, 42, 91, 33),
]

kb = abduce.loads(TACTIC)
events = [dict(zip(FIELDS, row, strict=True)) for row in ROWS]
watcher = kb.recognizer()
for event in events:
    watcher.observe(event)
print(picture(watcher.hypotheses(top=1)[0]))
