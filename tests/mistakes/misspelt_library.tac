use socer.
%< did you mean `soccer`?

tactic solo(A) { shot(A). }
