# The lawn
%< comments start with `%`
0.2::rain.
wet :- rain.
