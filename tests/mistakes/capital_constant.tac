zone(left).
wide :- zone(Left).
%            ^ 'Left' if it is a name
