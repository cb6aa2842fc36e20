% What the flat can do about trouble, and what it can ask first.
%
% Payoffs are made up. A false alarm spoils a meal or an evening, and a question is a small bother.

use "falls.tac".
use "meals.tac".
use "medication.tac".

response cut_gas {
  says 'I have turned the stove off.'.
  against stove_left_on 100.
  otherwise -100.
  urgency 0.05.
  requires on(stove).
}

question check_in {
  says 'Have you forgotten the stove?'.
  about stove_left_on.
  requires on(stove).
  cost 7.
  accuracy 0.98.
}

response call_carer {
  says 'I am calling your carer.'.
  against fall 500, double_dose 80.
  otherwise -100.
}

question ask_if_hurt { says 'Have you had a fall?'. about fall. cost 2. accuracy 0.9. }

response remind_again(Medicine) {
  says 'Your pill is still in the dispenser.'.
  against missed_medication(_, Medicine) 30.
  otherwise -5.
  urgency 0.05.
}

test "the gas is cut once the stove is forgotten, and only while it is on" {
  0: turn_on(ann, stove).
  expect not advice cut_gas.
  2 min: enter(ann, living_room).
  13 min.
  expect advice cut_gas.
  14 min: turn_off(ann, stove).
  expect advice wait.
}
