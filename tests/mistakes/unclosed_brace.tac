use "shared/ball.tac".

tactic solo(A) {
  carry(A).
  shot(A).

tactic tap_in(A) { shot(A). }
%< is a `}` missing above?
