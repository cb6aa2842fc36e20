use "shared/ball.tac".

tactic keep {
  passes: repeat 3..5 pass(_, _).
  where passes.x < 30.
%       ^ `passes.first.x`
  effect line_broken.
}
