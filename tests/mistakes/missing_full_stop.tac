0.2::rain.
wet :- rain
%          ^ a full stop is missing
slippery :- wet.
