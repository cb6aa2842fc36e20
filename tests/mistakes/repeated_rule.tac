link(a, b).
reach(X, Y) :- link(X, Y).
reach(From, To) :- link(From, To).
%< this rule adds nothing
