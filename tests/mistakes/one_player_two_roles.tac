use "shared/ball.tac".

phase link(A, B) { roles A, B. pass(A, B). }
tactic solo(A) {
  link(A, A).
% ^ cannot play two roles of `link`
  shot(A).
}
