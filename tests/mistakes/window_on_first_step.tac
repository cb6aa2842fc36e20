use "shared/ball.tac".

tactic quick(A, B) {
  pass(A, B) within 4 s.
%            ^ no step comes before it
  shot(B).
}
