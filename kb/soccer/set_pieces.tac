% Corners, free kicks and throw-ins. A restart is one routine or another, so these are rivals for
% their events: none is `overlapping`. A delivery counts whether or not it finds a team-mate.

use "actions.tac".

% Corners are written for the right, at y = 0, and mirrored for the left.
define right_corner(Kick) = Kick.kind = corner, Kick.y < 34.

% A aims at the post nearer to him, for a flick or a header across the goal.
tactic near_post_corner(A) {
  prior 0.002.
  mirror y, end_y about 34.
  kick: attempt pass(A, _).
  where 0.00002::(right_corner(kick), kick.end_x >= 92, kick.end_y >= 22, kick.end_y < 32).
  effect 0.03::goal.
}

% A hangs it up beyond the goalkeeper.
tactic far_post_corner(A) {
  prior 0.002.
  mirror y, end_y about 34.
  kick: attempt pass(A, _).
  where 0.00002::(right_corner(kick), kick.end_x >= 92, kick.end_y > 36, kick.end_y <= 50).
  effect 0.03::goal.
}

% A plays it to B nearby, to draw defenders out and change the angle.
tactic short_corner(A, B) {
  roles A, B.
  prior 0.001.
  mirror y, end_y about 34.
  kick: pass(A, B).
  where 0.00001::(right_corner(kick), kick.end_y <= 17).
  effect 0.03::goal.
}

test "from the right to the near post" {
  fields x, y, end_x, end_y, kind = corner.
  0: failed pass(7, _) with 105, 0, 100, 29.
  expect near_post_corner(7), not far_post_corner, not short_corner.
}

test "from the left, the same spot is the far post" {
  fields x, y, end_x, end_y, kind = corner.
  0: pass(11, 5) with 105, 68, 100, 29.
  expect far_post_corner(11), not near_post_corner.
}

test "taken short" {
  fields x, y, end_x, end_y, kind = corner.
  0: pass(11, 3) with 105, 68, 98, 62.
  expect short_corner(11, 3), not near_post_corner.
}

% A puts a free kick into the penalty area, and B gets a shot from it or from the second ball.
tactic free_kick_delivery(A, B) {
  prior 0.001.
  kick: attempt pass(A, _).
  where 0.003::(kick.kind = free_kick, in_box(kick.end_x, kick.end_y)).
  hit: next shot(B) within 8 s.
  where 0.5::hit.kind = open.
}

test "a header from a wide free kick" {
  fields x, y, end_x, end_y, kind = open.
  0: pass(10, 5) with 78, 8, 96, 36, kind = free_kick.
  2: shot(5) with 96, 36.
  expect free_kick_delivery(10, 5).
}

test "the free kick is played short" {
  fields x, y, end_x, end_y, kind = open.
  0: pass(10, 8) with 78, 8, 80, 22, kind = free_kick.
  2: shot(8) with 80, 22.
  expect not free_kick_delivery.
}

% A hurls a throw-in into the penalty area, as if it were a corner.
tactic long_throw(A) {
  prior 0.001.
  throw: attempt pass(A, _).
  where 0.00001::(throw.kind = throw_in, in_box(throw.end_x, throw.end_y), length(throw) >= 20).
  effect 0.02::goal.
}

% A throws to B, who gives it straight back to the one player whom nobody marks.
tactic throw_and_return(A, B) {
  roles A, B.
  prior 0.004.
  throw: pass(A, B).
  where 0.04::throw.kind = throw_in.
  back: next pass(B, A) within 3 s.
  where 0.02::(length(throw) <= 20, length(back) <= 20).
  effect 0.01::goal.
}

test "thrown to the near post" {
  fields x, y, end_x, end_y, kind = throw_in.
  0: failed pass(2, _) with 92, 0, 99, 27.
  expect long_throw(2), not throw_and_return.
}

test "thrown in and given back" {
  fields x, y, end_x, end_y, kind = open.
  0: pass(2, 7) with 80, 0, 90, 8, kind = throw_in.
  1.5: pass(7, 2) with 90, 8, 86, 2.
  expect throw_and_return(2, 7), not long_throw.
}
