use "shared/ball.tac".

tactic relay(A, B) {
  give: pass(A, B).
  shot(B) within 4 s of giv.
%                       ^ did you mean `give`?
}
