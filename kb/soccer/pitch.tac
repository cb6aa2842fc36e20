% Words for places on the pitch, and for how the ball moves between them.
%
% Positions are metres on a 105 x 68 pitch. The acting team attacks towards x = 105, and its right
% touchline is at y = 0. Each word holds for left and right alike.

% How far from the line that joins the goals.
define width(Y) = abs(Y - 34).

% A wing is the strip outside the penalty area's width, and a flank is the outer 20 m.
define on_wing(Y) = width(Y) >= 20.
define on_flank(Y) = width(Y) >= 14.
define same_side(Y1, Y2) = (Y1 - 34) * (Y2 - 34) > 0.

define in_own_third(X) = X <= 35.
define in_own_half(X) = X <= 52.5.
define in_final_third(X) = X >= 70.
define in_box(X, Y) = X >= 88.5, width(Y) <= 20.2.

% How far up the pitch the ball went, from the start of one event to the end of another.
define gain(First, Last) = Last.end_x - First.x.
define length(Ball) = sqrt((Ball.end_x - Ball.x) ** 2 + (Ball.end_y - Ball.y) ** 2).

define in_open_play(Ball) = Ball.kind = open or Ball.kind = cross.
