0.1::hot.  0.1::cold.
:- hot, cold.
broken :- hot, cold.
%< breaks a constraint
