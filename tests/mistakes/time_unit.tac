use soccer.actions.

tactic relay(A, B) {
  pass(A, B).
  shot(B) within 4 seconds.
%                  ^ use ms, s, min or h
}
