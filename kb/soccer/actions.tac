% What players do, and what it is worth. Every other module uses this one.
%
% A tactic's `prior` is how often it starts at an event, and its `effect P::goal` is the chance that
% the possession then brings a goal. The numbers in the modules are rough, so that each stands
% alone; fitted.tac overlays them with measured ones.
%
% `where 0.001::…` marks the condition that defines a tactic: play that meets it is hardly ever
% anything else. It reads the tactic's last step, so a mere beginning is not taken for the whole.

use "pitch.tac".

action pass(Player, Receiver) {
  requires has_ball(Player).
  succeeds 0.82.
  effect has_ball(Receiver).
  effect not has_ball(Player).
  seen 0.99.
  background 0.55.
}

action carry(Player) {
  requires has_ball(Player).
  succeeds 0.85.
  seen 1.
  background 0.05.
}

action shot(Player) {
  requires has_ball(Player).
  effect not has_ball(Player).
  effect 0.1::goal.
  seen 1.
  background 0.015.
}

% Every possession that is won in open play begins with one, so none is missed.
action regain(Player) {
  succeeds 0.4.
  effect has_ball(Player).
  seen 1.
  background 0.07.
}

% Whoever wins a duel, the ball may run loose.
action duel(Player) { succeeds 0.5. effect 0.3::not has_ball(Player). background 0.2. }

% No tactic here has these as steps, but they show where the ball is.
action touch(Player) {
  requires has_ball(Player).
  effect 0.3::not has_ball(Player).
  background 0.03.
}
action interception(Player) { effect has_ball(Player). seen 1. background 0.04. }

% Event feeds rarely record what happens away from the ball. Tracking does.
action press(Player) { seen 0.3. background 0.01. }
action run(Player) { seen 0.3. background 0.03. }

% There is one ball. If it turns up at somebody else's feet, a pass went unrecorded.
0.1::has_ball(_).
:- has_ball(A), has_ball(B), A != B.

utility(goal, 100).
