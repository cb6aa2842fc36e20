use "shared/ball.tac".

tactic odd(A, B) {
  give: pass(A, B).
  hit: shot(B).
  where hit.time < give.time.
% ^ steps start in the order written
}
