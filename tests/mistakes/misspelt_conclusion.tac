0.2::rain.  0.4::hose.
soaked :- rain.
soakd :- hose.
%< did you mean `soaked`?
slippery :- soaked.
