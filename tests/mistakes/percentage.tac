20::rain.
%< for 20%, write 0.2
wet :- rain.
