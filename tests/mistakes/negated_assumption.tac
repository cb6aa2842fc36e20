0.2::rain.
dry :- not rain.
%          ^ write a constraint
