0.4::sprinkler.
wet :- sprinkelr.
%      ^ did you mean `sprinkler`?
