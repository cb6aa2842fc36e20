use "shared/ball.tac".

phase finish(P, Q) { pass(P, Q). shot(Q). }
tactic assist(A, B) { pass(A, B). shot(B). }
tactic set_up(X, Y) { finish(X, Y). }
%      ^ cannot be told apart from `assist`
