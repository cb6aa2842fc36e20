use "actions.tac".
%   ^ cannot read

tactic solo(A) { shot(A). }
