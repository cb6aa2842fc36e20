% What the mistakes beside this folder build on. It has none of its own.

action pass(Player, Receiver).
action carry(Player).
action shot(Player) { effect 0.1::goal. }

0.01::line_broken.
utility(goal, 100).
utility(line_broken, 4).

define gain(First, Last) = Last.end_x - First.x.
