use soccer.actions.

tactic relay(A, B) {
  pass(A, B)
%           ^ a full stop is missing
  shot(B).
}
