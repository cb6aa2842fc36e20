use soccer.actions.

tactc solo(A) { shot(A). }
%< did you mean `tactic`?
