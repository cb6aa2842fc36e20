use "shared/ball.tac".

tactc solo(A) { shot(A). }
%< did you mean `tactic`?
