0.2::rain.
wet : rain.
%   ^ write `:-` in a rule
