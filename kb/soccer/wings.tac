% Using the width of the pitch.

use "actions.tac".

% Centre-backs who pass across their own third are not switching play.
define changes_flank(First, Last) =
  on_flank(First.y), not same_side(First.y, Last.end_y), on_wing(Last.end_y),
  not in_own_third(Last.end_x).

% One long pass from A on one flank finds B on the far wing.
tactic switch_of_play(A, B) {
  roles A, B.
  prior 0.01.
  overlapping.
  ball: pass(A, B).
  where 0.00005::(changes_flank(ball, ball), ball.kind = open).
  effect 0.015::goal.
}

% Or it gets from wing to wing quickly, by way of a team-mate in the middle.
tactic switch_of_play(A, B) {
  roles A, Link, B.
  weight 0.3.
  inward: pass(A, Link).
  where 0.1::(on_wing(inward.y), not on_flank(inward.end_y), inward.kind = open).
  outward: next pass(Link, B) within 3 s.
  where 0.002::(changes_flank(inward, outward), not on_flank(outward.y)).
  effect 0.015::goal.
}

test "a diagonal" {
  fields x, y, end_x, end_y, kind = open.
  0: pass(2, 11) with 40, 5, 55, 60.
  expect switch_of_play(2, 11).
}

test "across in two passes" {
  fields x, y, end_x, end_y, kind = open.
  0: pass(3, 6) with 40, 62, 42, 34.
  2: pass(6, 7) with 42, 34, 50, 6.
  expect switch_of_play(3, 7).
}

test "too slowly to catch anybody out" {
  fields x, y, end_x, end_y, kind = open.
  0: pass(3, 6) with 40, 62, 42, 34.
  6: pass(6, 7) with 42, 34, 50, 6.
  expect not switch_of_play.
}

test "an overhit cross is no switch" {
  fields x, y, end_x, end_y, kind = cross.
  0: pass(7, 11) with 95, 5, 97, 60.
  expect not switch_of_play.
}

% A runner is behind a team-mate at (X, Y) when one event starts, and beyond him when another ends.
define goes_past(From, To, X, Y) =
  From.x <= X, To.end_x >= X + 3, in_final_third(To.end_x), abs(To.end_y - Y) <= 15.
define goes_outside(From, To, X, Y) =
  goes_past(From, To, X, Y), on_wing(To.end_y), width(To.end_y) >= width(Y) + 2.
define goes_inside(From, To, X, Y) =
  goes_past(From, To, X, Y), width(To.end_y) >= 9, width(To.end_y) <= width(Y) - 4.

% The ball comes to a player on the flank, in the opponents' half, from no further up.
define fed_on_flank(Ball) =
  Ball.end_x >= 58, on_flank(Ball.end_y), Ball.x <= Ball.end_x + 2, in_open_play(Ball).

% A has the ball out wide, and B comes from behind and runs round his outside. Events on the ball
% show this when B plays it to A, goes past him, and gets it back.
tactic overlap(A, B) {
  roles A, B.
  prior 0.002.
  overlapping.
  feed: pass(B, A).
  where 0.15::fed_on_flank(feed).
  release: next pass(A, B) within 8 s.
  where 0.005::goes_outside(feed, release, release.x, release.y).
  effect 0.03::goal.
}

% Tracking shows the run itself, whoever fed A, and whether or not B gets the ball.
tactic overlap(A, B) {
  roles A, B.
  feed: pass(_, A).
  where 0.15::fed_on_flank(feed).
  without pass(_, _).
  dash: run(B) within 4 s.
  where 0.0002::goes_outside(dash, dash, feed.end_x, feed.end_y).
  effect 0.03::goal.
}

test "the full-back goes round the winger" {
  fields x, y, end_x, end_y, kind = open.
  0: pass(2, 7) with 62, 8, 72, 12.
  5: pass(7, 2) with 75, 14, 88, 4.
  expect overlap(7, 2), not underlap.
}

test "a decoy run on the left" {
  fields x, y, end_x, end_y, kind = open.
  0: pass(6, 11) with 62, 40, 72, 55.
  1: run(3) with 64, 60, 85, 65.
  expect overlap(11, 3), not underlap.
}

test "the full-back stays behind the ball" {
  fields x, y, end_x, end_y, kind = open.
  0: pass(2, 7) with 62, 8, 72, 12.
  5: pass(7, 2) with 75, 14, 68, 4.
  expect not overlap.
}

% The same, but A stays by the touchline and B goes past on his inside, into the half-space.
tactic underlap(A, B) {
  roles A, B.
  prior 0.002.
  overlapping.
  feed: pass(B, A).
  where 0.1::(on_wing(feed.end_y), fed_on_flank(feed)).
  release: next pass(A, B) within 8 s.
  where 0.005::goes_inside(feed, release, release.x, release.y).
  effect 0.03::goal.
}

tactic underlap(A, B) {
  roles A, B.
  feed: pass(_, A).
  where 0.1::(on_wing(feed.end_y), fed_on_flank(feed)).
  without pass(_, _).
  dash: run(B) within 4 s.
  where 0.0002::(goes_inside(dash, dash, feed.end_x, feed.end_y), dash.end_x >= feed.end_x + 8).
  effect 0.03::goal.
}

test "the full-back goes inside the winger" {
  fields x, y, end_x, end_y, kind = open.
  0: pass(3, 11) with 66, 56, 76, 64.
  4: pass(11, 3) with 78, 64, 90, 53.
  expect underlap(11, 3), not overlap.
}

test "a run into the half-space" {
  fields x, y, end_x, end_y, kind = open.
  0: pass(6, 7) with 62, 30, 76, 4.
  1: run(8) with 68, 16, 90, 15.
  expect underlap(7, 8), not overlap.
}

% From near the byline, A pulls the ball back to B, who arrives facing the goal.
tactic cut_back(A, B) {
  roles A, B.
  prior 0.001.
  overlapping.
  ball: pass(A, B).
  where 0.00001::(
    ball.x >= 95, width(ball.y) >= 7, width(ball.y) <= 25, in_open_play(ball),
    gain(ball, ball) <= -3, ball.end_x >= 83, width(ball.end_y) <= 12,
    width(ball.end_y) < width(ball.y)
  ).
  effect 0.15::goal.
}

test "pulled back to the penalty spot" {
  fields x, y, end_x, end_y, kind = cross.
  0: pass(7, 10) with 102, 16, 93, 33.
  expect cut_back(7, 10).
}

test "across the face of the goal" {
  fields x, y, end_x, end_y, kind = cross.
  0: pass(7, 9) with 102, 16, 101, 33.
  expect not cut_back.
}

% A crosses from deep, before the defence is set. It counts whether or not it finds anybody.
tactic early_cross(A) {
  prior 0.002.
  overlapping.
  ball: attempt pass(A, _).
  where 0.00002::(
    ball.kind = cross, ball.x <= 85, on_flank(ball.y), in_box(ball.end_x, ball.end_y)
  ).
  effect 0.03::goal.
}

test "whipped in from deep" {
  fields x, y, end_x, end_y, kind = cross.
  0: failed pass(2, _) with 76, 6, 96, 36.
  expect early_cross(2).
}

test "crossed from the corner flag" {
  fields x, y, end_x, end_y, kind = cross.
  0: pass(2, 9) with 100, 6, 96, 36.
  expect not early_cross.
}

% A takes the ball down the wing to the byline, and crosses.
tactic byline_cross(A) {
  prior 0.001.
  overlapping.
  dash: carry(A).
  where 0.1::(on_flank(dash.end_y), in_final_third(dash.end_x), gain(dash, dash) >= 5).
  ball: next attempt pass(A, _) within 10 s.
  where 0.01::(ball.kind = cross, ball.x >= 94, ball.x > dash.x).
  effect 0.04::goal.
}

test "down the line and across" {
  fields x, y, end_x, end_y, kind = cross.
  0: carry(11) with 80, 62, 100, 60.
  4: pass(11, 9) with 100, 60, 99, 36.
  expect byline_cross(11).
}

test "he stops and passes back" {
  fields x, y, end_x, end_y, kind = open.
  0: carry(11) with 80, 62, 100, 60.
  4: pass(11, 3) with 100, 60, 88, 64.
  expect not byline_cross.
}

% A comes in from the flank with the ball, and shoots.
tactic cut_inside(A) {
  prior 0.001.
  overlapping.
  dash: carry(A).
  where 0.05::(
    in_final_third(dash.end_x), on_flank(dash.y), width(dash.end_y) <= width(dash.y) - 4
  ).
  without pass(_, _).
  hit: shot(A) within 8 s.
  where 0.1::width(hit.y) < width(dash.y).
}

test "onto his stronger foot" {
  fields x, y, end_x, end_y.
  0: carry(7) with 82, 10, 86, 24.
  3: shot(7) with 86, 24.
  expect cut_inside(7).
}

test "straight through the middle" {
  fields x, y, end_x, end_y.
  0: carry(7) with 72, 30, 86, 32.
  3: shot(7) with 86, 32.
  expect not cut_inside.
}
