0.2::rain.
Wet :- rain.
%< `Wet` is a variable
