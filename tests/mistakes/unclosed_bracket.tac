link(a, b).
reach(X, Y) :- link(X, Y.
%                  ^ this `(` is not closed
far :- reach(a, b).
