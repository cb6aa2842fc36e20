person(ann).
friend(X, Y) :- person(X).
%         ^ `Y` is unsafe
