% Meals, and the one that goes wrong.

use "actions.tac".

% Food comes out and the stove goes on, in either order. The cook may stir, and then turns it off.
tactic hot_meal(Person) {
  prior 0.02.
  any_order {
    take_out(Person, _).
    heat: turn_on(Person, stove).
  }
  repeat 0.. next stir(Person).
  turn_off(Person, stove) within 45 min of heat.
  eat(Person) within 20 min.
  effect fed.
}

% Something from the fridge is eaten as it is.
tactic cold_meal(Person) {
  prior 0.02.
  take_out(Person, _).
  without turn_on(Person, stove).
  eat(Person) within 15 min.
  effect 0.7::fed.
}

% The stove is on, the cook has gone to another room, and for ten minutes nobody comes back to it.
% It may have begun as a meal, so it shares its events with one.
tactic stove_left_on(Person) {
  prior 0.003.
  overlapping.
  weight 10.
  turn_on(Person, stove).
  without turn_off(_, stove).
  enter(Person, Room).
  where Room != kitchen.
  without either { turn_off(_, stove). } or { enter(_, kitchen). } for 10 min.
  effect 0.1::fire.
}

% After a long time at the stove, its being turned on is old news. It is enough that it is on.
tactic stove_left_on(Person) {
  enter(Person, Room).
  where 0.002::on(stove).
  where Room != kitchen.
  without either { turn_off(_, stove). } or { enter(_, kitchen). } for 10 min.
  effect 0.1::fire.
}

test "soup is cooked and eaten" {
  0: turn_on(ann, stove).
  30: take_out(ann, soup).
  expect next turn_off(ann, stove).
  4 min: stir(ann).
  9 min: turn_off(ann, stove).
  12 min: eat(ann).
  expect hot_meal(ann), not cold_meal, not stove_left_on.
}

test "a sandwich needs no stove" {
  0: take_out(ann, bread).
  5 min: eat(ann).
  expect cold_meal(ann), not hot_meal.
}

test "the cook sits down in front of the television" {
  0: turn_on(ann, stove).
  2 min: enter(ann, living_room).
  11 min.
  expect started stove_left_on(ann), not stove_left_on.
  12 min.
  expect stove_left_on(ann).
}

test "the cook comes back in time" {
  0: turn_on(ann, stove).
  2 min: enter(ann, living_room).
  8 min: enter(ann, kitchen).
  30 min.
  expect not stove_left_on.
}
