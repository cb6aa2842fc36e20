% Written by `abduce fit` from 132,764 events.
% Log likelihood per event, on 34,443 more: -4.9057 before, -4.8125 after.

use "pitch.tac".
use "actions.tac".
use "build_up.tac".
use "combinations.tac".
use "counter.tac".
use "pressing.tac".
use "set_pieces.tac".
use "wings.tac".
use "responses.tac".

adjust pass { succeeds 0.839. background 0.525. }
adjust carry { succeeds 0.999953. background 0.0465. }
adjust shot { background 0.0125. effect 0.109::goal. }
adjust regain { background 0.0632. }
adjust duel { succeeds 0.612. background 0.234. }
adjust touch { succeeds 0.864. background 0.0339. }
adjust interception { succeeds 0.675. background 0.0439. }
adjust play_out_from_back { prior 0.0048. effect 0.0186::goal. }
adjust long_ball { prior 0.00939. effect 0.0115::goal. }
adjust step_out { prior 0.00156. effect 0.0359::goal. }
adjust one_two { prior 0.0144. effect 0.0207::goal. }
adjust third_man { prior 0.00608. effect 0.0112::goal. }
adjust through_ball { prior 0.00487. effect 0.0446::goal. }
adjust lay_off_and_shot { prior 0.00065. }
adjust flick_on { prior 0.00119. effect 0.00671::goal. }
adjust advance { either 0.586, 0.414. }
adjust breakaway { either 0.648, 0.352. }
adjust counter_attack { prior 0.00871. effect 0.0175::goal. }
adjust wing_counter { prior 0.00423. effect 0.0172::goal. }
adjust central_counter { prior 0.00289. effect 0.0292::goal. }
adjust counter_press { prior 0.0044. effect 0.0174::goal. }
adjust high_press { prior 0.00301. effect 0.0342::goal. }
adjust touchline_trap { prior 0.000685. effect 0.0241::goal. }
adjust high_turnover_shot { prior 0.00102. }
adjust near_post_corner { prior 0.00185. effect 0.0323::goal. }
adjust far_post_corner { prior 0.001. effect 0.0422::goal. }
adjust short_corner { prior 0.00082. effect 0.0213::goal. }
adjust free_kick_delivery { prior 0.000871. }
adjust long_throw { prior 0.000888. effect 0.018::goal. }
adjust throw_and_return { prior 0.00437. effect 0.0106::goal. }
adjust switch_of_play {
  prior 0.0051.
  weights 0.619, 0.381.
  effect 0.00826::goal.
  effect 0.00315::goal.
}
adjust overlap {
  prior 0.000932.
  weights 0.5, 0.5.
  effect 0.0067::goal.
  effect 0.03::goal.
}
adjust underlap {
  prior 0.000814.
  weights 0.5, 0.5.
  effect 0.0245::goal.
  effect 0.03::goal.
}
adjust cut_back { prior 0.000775. effect 0.0919::goal. }
adjust early_cross { prior 0.00323. effect 0.0131::goal. }
adjust byline_cross { prior 0.00222. effect 0.023::goal. }
adjust cut_inside { prior 0.00139. }
