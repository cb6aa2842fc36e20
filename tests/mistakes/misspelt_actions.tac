use "shared/ball.tac".

tactic relay(A, B) {
  pas(A, B).
% ^ did you mean `pass`?
  shoot(B).
% ^ did you mean `shot`?
  effect line_broken.
}
