use "shared/ball.tac".

tactic relay(A, Striker) {
  pass(A, Striker).
  shot(Stiker).
%      ^ did you mean `Striker`?
}
