use "shared/ball.tac".

tactic back(A, B) {
  ball: pass(A, B).
  where gain(ball, ball) >= 10.
  where ball.end_x < ball.x.
% ^ it can never be true
  effect line_broken.
}
