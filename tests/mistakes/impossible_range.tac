use "shared/ball.tac".

tactic wide(A, B) {
  ball: pass(A, B).
  where ball.y < 14.
  where ball.y > 54.
% ^ it contradicts `where ball.y < 14.`
  effect line_broken.
}
