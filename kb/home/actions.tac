% What the sensors in a flat report about the person who lives there, and what it is worth.
%
% Utilities are on a scale where a proper meal is 10. All numbers are made up: fit them to a real
% home before anyone relies on them.

type room = kitchen, living_room, bedroom, bathroom, hall, outside.
type appliance = stove, kettle, television.

% Motion sensors.
action enter(Person, Room: room) {
  seen 0.95.
  background 0.4.
}

action move(Person) { background 0.45. }

% Smart plugs miss nothing.
action turn_on(Person, Appliance: appliance) {
  effect on(Appliance).
  seen 1.
  background 0.015.
}

action turn_off(Person, Appliance: appliance) {
  effect not on(Appliance).
  seen 1.
  background 0.015.
}

% Contact sensors on the fridge and the cupboards.
action take_out(Person, Food) { background 0.05. }
action stir(Person) { seen 0.6. background 0.01. }
action eat(Person) { seen 0.8. background 0.02. }

% A pill dispenser.
action remind(Person, Medicine) { seen 1. background 0.001. }
action take_pill(Person, Medicine) { seen 0.98. background 0.002. }

% A wristband feels a hard knock. Most are a hand against a table.
action impact(Person) { background 0.02. }

utility(fed, 10).
utility(treated, 20).
utility(untreated, -40).
utility(overdose, -300).
utility(fire, -2000).
utility(lying_hurt, -1000).
