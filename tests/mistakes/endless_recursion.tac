action stir.
tactic cook { stir. cook. }
%      ^ can never finish
