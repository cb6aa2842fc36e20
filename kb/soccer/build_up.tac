% Getting the ball out of defence and through midfield.

use "actions.tac".

% A starts with a short pass in his own penalty area, the next is short too, and so is the one
% that takes the ball over the halfway line.
tactic play_out_from_back(A) {
  prior 0.002.
  overlapping.
  start: pass(A, _).
  where 0.02::(start.x <= 16.5, width(start.y) <= 20.2, length(start) <= 30).
  link: next pass(_, _) within 8 s.
  where 0.1::(link.x <= 28, length(link) <= 30).
  out: pass(_, _) within 20 s.
  where 0.00002::(
    in_own_half(out.x), not in_own_half(out.end_x), length(out) <= 30, max(start.x, link.x) < out.x
  ).
  effect 0.015::goal.
}

test "keeper, centre-back, full-back, winger" {
  fields x, y, end_x, end_y.
  0: pass(1, 4) with 8, 34, 18, 20.
  3: pass(4, 2) with 20, 20, 35, 5.
  7: pass(2, 7) with 40, 5, 60, 8.
  expect play_out_from_back(1).
}

test "pressed into kicking it long" {
  fields x, y, end_x, end_y.
  0: pass(1, 4) with 8, 34, 18, 20.
  3: pass(4, 2) with 20, 20, 25, 5.
  7: pass(2, 9) with 25, 5, 70, 25.
  expect not play_out_from_back.
}

% A misses out the midfield, and finds B with one ball from deep.
tactic long_ball(A, B) {
  roles A, B.
  prior 0.005.
  overlapping.
  ball: pass(A, B).
  where 0.00005::(gain(ball, ball) >= 40, in_own_half(ball.x), ball.kind = open).
  effect 0.015::goal.
}

test "route one" {
  fields x, y, end_x, end_y, kind = open.
  0: pass(5, 9) with 25, 40, 72, 30.
  expect long_ball(5, 9).
}

test "a pass into midfield" {
  fields x, y, end_x, end_y, kind = open.
  0: pass(5, 8) with 25, 40, 50, 30.
  expect not long_ball.
}

% A defender, A, steps out with the ball into the opponents' half, and passes forward to B.
tactic step_out(A, B) {
  roles A, B.
  prior 0.001.
  overlapping.
  dash: carry(A).
  where 0.05::(dash.x <= 42, dash.end_x >= 50, gain(dash, dash) >= 15, not on_wing(dash.y)).
  ball: next pass(A, B) within 12 s.
  where 0.01::(gain(ball, ball) >= 5, ball.x > dash.x).
  effect 0.02::goal.
}

test "the centre-back drives into midfield" {
  fields x, y, end_x, end_y.
  0: carry(4) with 32, 24, 55, 22.
  5: pass(4, 10) with 55, 22, 70, 30.
  expect step_out(4, 10).
}

test "he finds nobody ahead" {
  fields x, y, end_x, end_y.
  0: carry(4) with 32, 24, 55, 22.
  5: pass(4, 5) with 55, 22, 40, 40.
  expect not step_out.
}
