use "shared/ball.tac".

tactic solo(A) {
  roles A, B.
%          ^ the role `B` is not played
  shot(A).
}
