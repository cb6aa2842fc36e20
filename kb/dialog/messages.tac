% The care robot also records and delivers video messages. Giving one to the wrong person is by
% far its worst mistake.

use "basics.tac".

dialog care_robot {
  alike son, grandson, nurse.
  synonyms message, video, facemail, record, 'send a message', 'send a video'.
  synonyms nurse, carer.
  synonyms dictation, dear, love, 'see you'.
  synonyms send, done, finished, stop, 'that is all', 'that\'s all'.
}

intention no_request { becomes want_message, to_son, to_grandson, to_nurse. }
intention want_message { sounds message. }
intention to_son { sounds 0.8::son, message. }
intention to_grandson { sounds 0.8::grandson, message. }
intention to_nurse { sounds 0.8::nurse, message. }
intention recording { sounds dictation. becomes 0.4::want_sent. }
intention want_sent { sounds send. }

response wait { against recording 0. }
response say_hello { then want_message, to_son, to_grandson, to_nurse. }

response ask_recipient {
  says 'Who is the message for: your son, your grandson or the nurse?'.
  against want_message -1.
  otherwise -10.
  then to_son, to_grandson, to_nurse.
}

question confirm_son { says 'A message for your son?'. about to_son. cost 1. }
question confirm_grandson { says 'A message for your grandson?'. about to_grandson. cost 1. }
question confirm_nurse { says 'A message for the nurse?'. about to_nurse. cost 1. }
question confirm_send { says 'Shall I send it now?'. about want_sent. cost 1. }

response record_for_son {
  says 'Recording for your son. Go ahead.'.
  against to_son 0.
  otherwise -500.
  then recording.
}

response record_for_grandson {
  says 'Recording for your grandson. Go ahead.'.
  against to_grandson 0.
  otherwise -500.
  then recording.
}

response record_for_nurse {
  says 'Recording for the nurse. Go ahead.'.
  against to_nurse 0.
  otherwise -500.
  then recording.
}

response send_message {
  says 'Your message is on its way.'.
  against want_sent 100.
  otherwise -100.
  then request_done.
}

test "it makes sure who a message is for" {
  said "a message for my son".
  expect not advice record_for_son.
  said "yes, my son".
  expect advice record_for_son.
}
