use soccer.actions.

tactic quick(A, B) {
  pass(A, B) within 4 s.
%            ^ no step comes before it
  shot(B).
}
