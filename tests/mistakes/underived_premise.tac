0.4::sprinkler.
wet :- sprinkler, pressure.
%                 ^ this rule never applies
