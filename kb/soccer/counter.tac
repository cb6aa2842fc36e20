% Winning the ball and breaking before the opponents are back in shape.

use "actions.tac".

% How far a break has got, in metres up the pitch, when the ball is at (X, Y). Each second gives
% the defence 1.6 m back, the middle is worth more than the wing, and a ball won deep had further
% to come.
define headway(Won, Ball, X, Y) =
  min(X, 90) - 1.6 * (Ball.time - Won.time) - 0.3 * width(Y) - 0.5 * max(Won.x, 20).

% It takes less if the opponents had pushed up, as their last pass shows, or were robbed in a duel.
define outruns(Won, Metres) = Metres >= 57.5 or Metres >= 40 + 0.25 * Won.from_x.
define catches_out(Won, Metres) =
  outruns(Won, Metres) or (Won.kind = duel, outruns(Won, Metres + 7)).

% A long pass leaves the team behind, and a high one gives the defence time, so each must get
% further. A punt does not count.
define arrives(Won, Ball, Metres) =
  catches_out(Won, Metres),
  (Ball.action = carry or length(Ball) <= 15
    or (length(Ball) <= 30, (Ball.high = false or catches_out(Won, Metres - 10)))
    or (length(Ball) <= 55, catches_out(Won, Metres - 7),
      (Ball.high = false or catches_out(Won, Metres - 17)))).

% A shot proves that the defence was open.
define breaks_clear(Won, Ball) =
  (Ball.action = shot, Metres = headway(Won, Ball, Ball.x, Ball.y), catches_out(Won, Metres + 12))
  or (Ball.action != shot, Metres = headway(Won, Ball, Ball.end_x, Ball.end_y),
    arrives(Won, Ball, Metres)).

% A break's channel is where the ball gets well into the opponents' half.
define enters(Ball, Channel) =
  Ball.end_x >= 60,
  (Channel = any
    or (Channel = wing, Ball.x < 60, on_flank(Ball.end_y))
    or (Channel = centre, Ball.x < 60, not on_flank(Ball.end_y))).

phase advance { either { weight 10. pass(_, _). } or { carry(_). } }

% Its steps are the moments that matter: the ball is won, taken over the line, and used.
phase breakaway(A, Channel) {
  won: regain(A).
  where 0.85::won.x <= 60.
  move: {
    over: advance within 14 s of won.
    where 0.3::enters(over.last, Channel).
    optional either { weight 10. advance within 14 s of won. } or { shot(_) within 14 s of won. }
  }
  where 0.00001::(enters(over.last, Channel), breaks_clear(won, move.last)).
}

% A wins the ball, and within seconds it is far up the pitch, by whichever channel.
tactic counter_attack(A) {
  prior 0.004.
  overlapping.
  breakaway(A, any).
  effect 0.06::goal.
}

% One that goes down a flank, where a full-back has left space.
tactic wing_counter(A) {
  prior 0.002.
  overlapping.
  breakaway(A, wing).
  effect 0.04::goal.
}

% One that goes straight at the centre-backs.
tactic central_counter(A) {
  prior 0.002.
  overlapping.
  breakaway(A, centre).
  effect 0.08::goal.
}

test "a break down the right" {
  fields x, y, end_x, end_y, kind = open, high = false.
  0: regain(4) with 20, 30, from_x = 35, kind = interception.
  1: pass(4, 8) with 20, 30, 40, 20.
  3: carry(8) with 40, 20, 58, 16.
  6: pass(8, 7) with 58, 16, 85, 8.
  expect counter_attack(4), wing_counter(4), not central_counter.
}

test "a break through the middle" {
  fields x, y, end_x, end_y, kind = open, high = false.
  0: regain(4) with 20, 30, from_x = 22, kind = duel.
  1: pass(4, 10) with 20, 30, 40, 34.
  3: carry(10) with 40, 34, 80, 36.
  expect counter_attack(4), central_counter(4), not wing_counter.
}

test "the opponents have time to get back" {
  fields x, y, end_x, end_y, kind = open, high = false.
  0: regain(4) with 20, 30, from_x = 35, kind = interception.
  8: pass(4, 8) with 20, 30, 40, 20.
  13: pass(8, 7) with 50, 20, 75, 8.
  expect not counter_attack.
}

test "a long clearance comes back to a defence that never left" {
  fields x, y, end_x, end_y, kind = open, high = false.
  0: regain(4) with 25, 30, from_x = 90, kind = loose.
  1: pass(4, 9) with 25, 30, 78, 30.
  expect not counter_attack.
}
