p(1).
all(L) :- findall(X, p(X), L).
%         ^ a Prolog built-in
