use "shared/ball.tac".

tactic relay(A, B) {
  pass(A, B).
  shot(B) within 4 seconds.
%                  ^ use ms, s, min or h
}
