% What players do, and what it is worth. Every other module uses this one.
%
% Positions are metres on a 105 x 68 pitch. The acting team attacks towards x = 105, and its
% right touchline is at y = 0.
%
% Utilities are on a scale where a goal is 100. They and the chances of effects are estimates,
% not fitted to data.

action pass(Player, Receiver) {
  requires has_ball(Player).
  succeeds 0.82.
  effect has_ball(Receiver).
  effect not has_ball(Player).
  seen 0.95.
  background 0.55.
}

action carry(Player) {
  requires has_ball(Player).
  succeeds 0.85.
  background 0.01.
}

action shot(Player) {
  requires has_ball(Player).
  effect not has_ball(Player).
  effect 0.1::goal.
  seen 0.99.
  background 0.015.
}

action regain(Player) {
  succeeds 0.4.
  effect has_ball(Player).
  background 0.13.
}

action duel(Player) { succeeds 0.5. background 0.27. }

% Event feeds rarely record what happens away from the ball.
action press(Player) { seen 0.3. background 0.01. }
action run(Player) { seen 0.3. background 0.01. }

0.1::has_ball(_).

utility(goal, 100).
utility(line_broken, 4).
utility(space_on_far_side, 2).

% How far up the pitch the ball went, from the start of one event to the end of another.
define gain(First, Last) = Last.end_x - First.x.
