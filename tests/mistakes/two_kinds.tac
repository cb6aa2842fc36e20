use "shared/ball.tac".

tactic set_piece(A, B) {
  ball: pass(A, B).
  where ball.kind = corner, ball.kind = free_kick.
% ^ it can never be true
  effect line_broken.
}
