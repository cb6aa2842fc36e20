use "shared/ball.tac".

tactic relay(A, B) {
  pass(A, B)
%           ^ a full stop is missing
  shot(B).
}
