use soccer.actions.

action shot(Player).
%      ^ declared twice
