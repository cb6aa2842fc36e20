use "shared/ball.tac".

tactic knock_about(A, B) {
%      ^ never pays
  pass(A, B).
  pass(B, A).
}
