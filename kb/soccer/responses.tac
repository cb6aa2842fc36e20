% What the defending side can do about the attack's tactics.
%
% Payoffs are the defenders', where a goal is 100. A response in time saves about half of what the
% tactic is worth, and a needless one gives up some shape. They are estimates, not fitted to data.

use "build_up.tac".
use "combinations.tac".
use "counter.tac".
use "pressing.tac".
use "set_pieces.tac".
use "wings.tac".

response track_runner(Player) {
  says 'Go with the runner, not with the ball.'.
  against one_two(Player, _) 1, throw_and_return(Player, _) 0.5.
  otherwise -0.1.
  late 0.
}

response mark_receiver(Player) {
  says 'Get tight, and leave no time on the ball.'.
  against third_man(_, Player, _) 1, lay_off_and_shot(_, Player) 5, flick_on(_, Player, _) 1.
  otherwise -0.2.
  late 0.
}

response drop_back {
  says 'Drop the back line, and protect the space behind it.'.
  against through_ball 5, long_ball 0.7.
  otherwise -0.4.
  late 0.
}

response delay_counter {
  says 'Slow the ball down, and get the others back.'.
  against counter_attack 3, wing_counter 2, central_counter 4, high_turnover_shot 6.
  otherwise -0.3.
  urgency 0.4.
  late 0.
}

response double_up_wide {
  says 'Send a second defender to the wing.'.
  against overlap 1.5, underlap 1.5, byline_cross 2, cut_inside 2.5.
  otherwise -0.3.
  late 0.
}

response guard_penalty_spot {
  says 'Hold the penalty spot, and do not all run to the goal line.'.
  against cut_back 7.
  otherwise -0.5.
  late 0.
}

response shift_across {
  says 'Slide the whole block to the far side.'.
  against switch_of_play 0.7.
  otherwise -0.3.
  late 0.5.
}

response close_short_corner {
  says 'Two go out to the corner.'.
  against short_corner 1.5.
  otherwise -0.5.
  late 0.
}
