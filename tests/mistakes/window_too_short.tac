use "shared/ball.tac".

tactic slow(A, B) {
  give: pass(A, B).
  hit: shot(B) within 4 s.
  where hit.time - give.time > 10.
% ^ it contradicts `within 4 s`
}
