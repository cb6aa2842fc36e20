link(a, b).
near(X) :- link(X).
%          ^ takes 2 arguments, not 1
