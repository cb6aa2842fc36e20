use "shared/ball.tac".

tactic solo(A) {
  shot(A).
  effect line_brokn.
%        ^ did you mean `line_broken`?
}
