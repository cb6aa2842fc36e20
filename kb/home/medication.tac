% Pills that are taken, forgotten, or taken twice.

use "actions.tac".

% The dispenser chimes, and the pill is taken within the half hour.
tactic medication_taken(Person, Medicine) {
  prior 0.01.
  remind(Person, Medicine).
  take_pill(Person, Medicine) within 30 min.
  effect treated.
}

% It chimes, and the pill stays where it is.
tactic missed_medication(Person, Medicine) {
  prior 0.001.
  remind(Person, Medicine).
  without take_pill(Person, Medicine) for 30 min.
  effect untreated.
}

% The same pill again within four hours, with no new reminder. The first may have been in order.
tactic double_dose(Person, Medicine) {
  prior 0.0001.
  overlapping.
  take_pill(Person, Medicine).
  without remind(Person, Medicine).
  take_pill(Person, Medicine) within 4 h.
  effect 0.3::overdose.
}

test "the pill is taken on time" {
  0: remind(ann, warfarin).
  5 min: take_pill(ann, warfarin).
  1 h.
  expect medication_taken(ann, warfarin), not missed_medication, not double_dose.
}

test "another pill is taken instead" {
  0: remind(ann, warfarin).
  5 min: take_pill(ann, aspirin).
  31 min.
  expect missed_medication(ann, warfarin), not medication_taken(ann, warfarin).
}

test "the pill is taken again an hour later" {
  0: remind(ann, warfarin).
  5 min: take_pill(ann, warfarin).
  65 min: take_pill(ann, warfarin).
  expect double_dose(ann, warfarin).
}
