% Telling a fall from a knock.

use "actions.tac".

% A hard knock, and then two minutes in which the person does nothing at all.
tactic fall(Person) {
  prior 0.002.
  knock: impact(Person).
  where 0.2::knock.force >= 3.
  without either { move(Person). } or { enter(Person, _). } for 2 min.
  effect 0.6::lying_hurt.
}

test "a hard knock, and then stillness" {
  0: impact(ann) with force = 4.5.
  3 min.
  expect fall(ann).
}

test "she walks on" {
  0: impact(ann) with force = 4.5.
  20: move(ann).
  3 min.
  expect not fall.
}
