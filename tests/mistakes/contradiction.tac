valve_open.
pump_on.
flow :- valve_open, pump_on.
blocked.
:- flow, blocked.
%< contradicts itself
