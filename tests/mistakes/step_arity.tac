use "shared/ball.tac".

tactic relay(A) {
  pass(A).
% ^ takes 2 arguments, not 1
  shot(A).
}
