% Winning the ball back high up the pitch, or soon.
%
% An episode is one possession, so a tactic that begins with the opponents on the ball spans two.
% Their positions are in their own frame: they attack towards x = 105 too.

use "actions.tac".

% The opponents have only just won the ball in their own half, and A takes it off them again.
tactic counter_press(A) {
  prior 0.005.
  overlapping.
  spans 2 episodes.
  lost: opponent regain(_).
  where 0.7::in_own_half(lost.x).
  won: next regain(A) within 6 s.
  where 0.005::not in_own_half(won.x).
  effect 0.02::goal.
}

test "won straight back" {
  fields x, y, episode.
  0: opponent regain(24) with 25, 30, 1.
  4: regain(8) with 72, 40, 2.
  expect counter_press(8).
}

test "won back after the team has dropped off" {
  fields x, y, episode.
  0: opponent regain(24) with 25, 30, 1.
  15: regain(8) with 60, 40, 2.
  expect not counter_press.
}

% The opponents try to pass their way out of their own third, and A wins the ball there.
tactic high_press(A) {
  prior 0.002.
  overlapping.
  spans 2 episodes.
  out: opponent pass(_, _).
  where 0.2::(in_own_third(out.x), in_own_third(out.end_x)).
  without opponent pass(_, _).
  won: regain(A) within 8 s.
  where 0.002::(won.x >= 65, won.time > out.time).
  effect 0.03::goal.
}

test "the centre-back is robbed" {
  fields x, y, end_x, end_y, episode = 1.
  0: opponent pass(21, 24) with 6, 34, 15, 18.
  3: regain(9) with 86, 50, episode = 2.
  expect high_press(9).
}

test "the ball is won in midfield" {
  fields x, y, end_x, end_y, episode = 1.
  0: opponent pass(21, 24) with 6, 34, 15, 18.
  6: regain(6) with 50, 50, episode = 2.
  expect not high_press.
}

% The opponents are shown outside, and A wins the ball where the touchline hems them in.
tactic touchline_trap(A) {
  prior 0.002.
  overlapping.
  spans 2 episodes.
  wide: opponent pass(_, _).
  where 0.05::(width(wide.end_y) >= 24, width(wide.y) <= 18, in_own_half(wide.end_x)).
  without opponent pass(_, _).
  won: regain(A) within 6 s.
  where 0.005::(on_wing(won.y), not same_side(won.y, wide.end_y), won.x >= 45).
  effect 0.015::goal.
}

test "the full-back has nowhere to go" {
  fields x, y, end_x, end_y, episode = 1.
  0: opponent pass(24, 22) with 30, 24, 40, 4.
  3: regain(11) with 62, 63, episode = 2.
  expect touchline_trap(11).
}

test "he gets it away inside" {
  fields x, y, end_x, end_y, episode = 1.
  0: opponent pass(24, 22) with 30, 24, 40, 4.
  3: regain(6) with 60, 38, episode = 2.
  expect not touchline_trap.
}

% A and B close the ball down together, and the team wins it. It takes a source that has `press`.
tactic double_press(A, B) {
  roles A, B.
  prior 0.002.
  overlapping.
  spans 2 episodes.
  one: press(A).
  two: next press(B) within 2 s.
  where 0.2::abs(one.x - two.x) + abs(one.y - two.y) <= 20.
  won: regain(_) within 4 s.
  where 0.1::(abs(won.x - one.x) <= 20, abs(won.x - two.x) <= 20).
  effect 0.015::goal.
}

test "hunted by two" {
  fields x, y, episode = 1.
  0: press(8) with 60, 20.
  1: press(7) with 64, 14.
  3: regain(8) with 63, 18, episode = 2.
  expect double_press(8, 7).
}

test "one man presses alone" {
  fields x, y, episode = 1.
  0: press(8) with 60, 20.
  3: regain(8) with 63, 18, episode = 2.
  expect not double_press.
}

% A wins the ball within 40 m of goal, and B, who may be A, has a shot before the defence recovers.
tactic high_turnover_shot(A, B) {
  prior 0.001.
  overlapping.
  won: regain(A).
  where 0.1::won.x >= 65.
  hit: next shot(B) within 10 s.
  where 0.02::hit.kind = open.
}

test "won high and punished" {
  fields x, y, kind = open.
  0: regain(10) with 80, 30.
  4: shot(9) with 92, 36.
  expect high_turnover_shot(10, 9).
}

test "won high, but the chance has gone" {
  fields x, y, kind = open.
  0: regain(10) with 80, 30.
  20: shot(9) with 92, 36.
  expect not high_turnover_shot.
}
