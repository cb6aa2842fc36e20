% Winning the ball and breaking before the opponents are back in shape.

use "actions.tac".

define breaks_clear(Won, Ball) = Ball.end_x >= 75, gain(Won, Ball) >= 45, Ball.time - Won.time <= 11.

phase breakaway(A) {
  won: regain(A).
  where 0.7::won.x <= 55.
  repeat 0..6 {
    link: next pass(_, _) within 11 s of won.
  }
  either {
    ball: next pass(_, _) within 11 s of won.
    where 0.0001::breaks_clear(won, ball).
  } or {
    dash: carry(_) within 11 s of won.
    where 0.0001::breaks_clear(won, dash).
  }
}

% A wins the ball, and it is far up the pitch within seconds, by whichever channel.
tactic counter_attack(A) {
  prior 0.003.
  overlapping.
  breakaway(A).
  effect 0.06::goal.
}

% One that arrives down a flank, where the full-back has left space.
tactic wing_counter(A) {
  prior 0.002.
  overlapping.
  move: breakaway(A).
  where 0.6::on_flank(move.last.end_y).
  effect 0.04::goal.
}

% One that goes straight at the centre-backs.
tactic central_counter(A) {
  prior 0.001.
  overlapping.
  move: breakaway(A).
  where 0.4::not on_flank(move.last.end_y).
  effect 0.08::goal.
}

test "a break down the right" {
  fields x, y, end_x, end_y.
  0: regain(4) with 20, 30.
  1: pass(4, 8) with 20, 30, 40, 20.
  5: pass(8, 7) with 50, 20, 85, 8.
  expect counter_attack(4), wing_counter(4), not central_counter.
}

test "a break through the middle" {
  fields x, y, end_x, end_y.
  0: regain(4) with 20, 30.
  1: pass(4, 10) with 20, 30, 40, 34.
  3: carry(10) with 40, 34, 85, 36.
  expect counter_attack(4), central_counter(4), not wing_counter.
}

test "the opponents have time to get back" {
  fields x, y, end_x, end_y.
  0: regain(4) with 20, 30.
  8: pass(4, 8) with 20, 30, 40, 20.
  20: pass(8, 7) with 50, 20, 85, 8.
  expect not counter_attack.
}
