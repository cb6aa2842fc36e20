use "shared/ball.tac".

action shot(Player).
%      ^ declared twice
