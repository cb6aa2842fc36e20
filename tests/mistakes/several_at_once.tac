0.2::rain.
wet :- rain
%          ^ a full stop is missing
slippery :- wet.
40::hose.
%< write 0.4
action mow { requires sunny. }
%                     ^ `mow` can never happen
tactic tidy { mowe. }
%             ^ did you mean `mow`?
