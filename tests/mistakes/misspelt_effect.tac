use soccer.actions.

tactic solo(A) {
  shot(A).
  effect line_brokn.
%        ^ did you mean `line_broken`?
}
