0.2::rain.  0.5::cold.
wet :- rain, cold.
%< `wet :- rain.` at
wet :- rain.
