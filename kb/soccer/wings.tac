% Using the width of the pitch.

use "actions.tac".

% A wing is the outer 20 m on each side.
define on_wing(Y) = abs(Y - 34) >= 14.
define changes_wing(First, Last) =
  on_wing(First.y), on_wing(Last.end_y), (First.y - 34) * (Last.end_y - 34) < 0.

% One long pass from A on one wing finds B on the other.
tactic switch_of_play(A, B) {
  roles A, B.
  prior 0.02.
  overlapping.
  ball: pass(A, B).
  where 0.01::(ball.kind = open, changes_wing(ball, ball)).
  effect 0.7::space_on_far_side.
}

% Or it gets there quickly by way of a team-mate in the middle.
tactic switch_of_play(A, B) {
  roles A, Link, B.
  weight 0.3.
  inward: pass(A, Link).
  outward: next pass(Link, B) within 3 s.
  where 0.25::(inward.kind = open, not on_wing(inward.end_y), not on_wing(outward.y)).
  where 0.2::(outward.kind = open, changes_wing(inward, outward)).
  effect 0.5::space_on_far_side.
}
