% Short passing moves that get the ball past an opponent.

use "actions.tac".

% A plays the ball to B, runs on, and gets it straight back further up the pitch.
tactic one_two(A, B) {
  roles A, B.
  prior 0.01.
  overlapping.
  give: pass(A, B).
  where 0.9::in_open_play(give).
  optional run(A) within 4 s.
  back: next pass(B, A) within 4 s of give.
  where 0.01::(gain(give, back) >= 5, back.receiver = A).
  effect 0.02::goal.
}

test "a one-two" {
  fields x, y, end_x, end_y, kind = open.
  0: pass(7, 9) with 60, 30, 68, 24.
  expect started one_two(7, 9).
  1.5: pass(9, 7) with 68, 24, 72, 32.
  expect one_two(7, 9).
}

test "the return is not recorded, but 7 has the ball again" {
  fields x, y, end_x, end_y, kind = open.
  0: pass(7, 9) with 60, 30, 68, 24.
  3: pass(7, 11) with 72, 32, 80, 50.
  expect one_two(7, 9).
}

test "the return comes too late" {
  fields x, y, end_x, end_y, kind = open.
  0: pass(7, 9) with 60, 30, 68, 24.
  4.5: pass(9, 7) with 68, 24, 72, 32.
  expect not one_two.
}

test "the return gains too little" {
  fields x, y, end_x, end_y, kind = open.
  0: pass(7, 9) with 60, 30, 68, 24.
  1.5: pass(9, 7) with 68, 24, 64, 32.
  expect not one_two.
}

% A cannot reach C, so plays forward to B, who lays the ball off at once to C, facing the play.
tactic third_man(A, B, C) {
  roles A, B, C.
  prior 0.005.
  overlapping.
  up: pass(A, B).
  where 0.2::(up.kind = open, gain(up, up) >= 10, not in_own_third(up.end_x)).
  layoff: next pass(B, C) within 2.5 s of up.
  where 0.005::(gain(layoff, layoff) <= 0, length(layoff) <= 20, gain(up, layoff) >= 5).
  effect 0.02::goal.
}

test "up, back and on" {
  fields x, y, end_x, end_y, kind = open.
  0: pass(4, 9) with 40, 30, 58, 35.
  1.5: pass(9, 8) with 58, 35, 52, 40.
  expect third_man(4, 9, 8).
}

test "the striker turns and plays forward himself" {
  fields x, y, end_x, end_y, kind = open.
  0: pass(4, 9) with 40, 30, 58, 35.
  1.5: pass(9, 8) with 58, 35, 70, 40.
  expect not third_man.
}

% A slides the ball from in front of the defence to B, behind it. Events do not say where the
% defenders stand, so the pass is known by its path: long, straight, and ending near the goal.
tactic through_ball(A, B) {
  roles A, B.
  prior 0.002.
  overlapping.
  ball: pass(A, B).
  where 0.00002::(
    ball.end_x >= 85, width(ball.end_y) <= 20, ball.kind = open, not in_own_half(ball.x),
    gain(ball, ball) >= 12, gain(ball, ball) >= abs(ball.end_y - ball.y)
  ).
  effect 0.1::goal.
}

test "a ball in behind" {
  fields x, y, end_x, end_y, kind = open.
  0: pass(10, 9) with 70, 30, 92, 40.
  expect through_ball(10, 9).
}

test "a ball down the line is no through ball" {
  fields x, y, end_x, end_y, kind = open.
  0: pass(2, 7) with 70, 5, 92, 6.
  expect not through_ball.
}

% A, with his back to goal, sets the ball for B, who shoots at once.
tactic lay_off_and_shot(A, B) {
  roles A, B.
  prior 0.001.
  overlapping.
  set: pass(A, B).
  where 0.01::(
    set.x >= 80, not on_flank(set.y), set.kind = open, gain(set, set) <= 0, length(set) <= 15
  ).
  without pass(_, _).
  hit: shot(B) within 2.5 s of set.
  where 0.5::hit.x <= set.x.
}

test "set up on the edge of the box" {
  fields x, y, end_x, end_y, kind = open.
  0: pass(9, 8) with 89, 32, 84, 35.
  1: shot(8) with 84, 35.
  expect lay_off_and_shot(9, 8).
}

test "he takes a few touches first" {
  fields x, y, end_x, end_y, kind = open.
  0: pass(9, 8) with 89, 32, 84, 35.
  4: shot(8) with 84, 35.
  expect not lay_off_and_shot.
}

% A hits it long to B, who heads it on for C.
tactic flick_on(A, B, C) {
  roles A, B, C.
  prior 0.001.
  overlapping.
  long: pass(A, B).
  where 0.05::gain(long, long) >= 25.
  flick: next pass(B, C) within 5 s.
  where 0.002::(flick.body = head, flick.end_x > long.end_x).
  effect 0.02::goal.
}

test "headed on" {
  fields x, y, end_x, end_y, body = foot.
  0: pass(5, 9) with 25, 20, 65, 25.
  3: pass(9, 10) with 65, 25, 76, 30, body = head.
  expect flick_on(5, 9, 10).
}

test "headed back" {
  fields x, y, end_x, end_y, body = foot.
  0: pass(5, 9) with 25, 20, 65, 25.
  3: pass(9, 10) with 65, 25, 56, 30, body = head.
  expect not flick_on.
}
