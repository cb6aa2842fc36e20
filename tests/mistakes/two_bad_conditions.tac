use "shared/ball.tac".

tactic long(A, B) {
  ball: pass(A, B).
  where bal.x < 30.
%       ^ did you mean `ball`?
  where gian(ball, ball) > 30.
%       ^ did you mean `gain`?
  effect line_broken.
}
