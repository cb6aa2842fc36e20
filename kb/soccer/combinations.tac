% Short passing moves that get the ball past an opponent.

use "actions.tac".

% A plays the ball to B, runs on, and gets it straight back further up the pitch.
tactic one_two(A, B) {
  roles A, B.
  prior 0.01.
  overlapping.
  give: pass(A, B).
  optional run(A).
  back: next pass(B, A) within 4 s of give.
  where 0.3::gain(give, back) >= 5.
  effect 0.6::line_broken.
}

% A cannot reach C, so plays forward to B, who lays the ball off at once to C, facing the play.
tactic third_man(A, B, C) {
  roles A, B, C.
  prior 0.005.
  overlapping.
  up: pass(A, B).
  layoff: next pass(B, C) within 2.5 s of up.
  where 0.25::gain(up, up) >= 10.
  where 0.45::gain(layoff, layoff) <= 0, gain(up, layoff) >= 5.
  effect 0.5::line_broken.
}
