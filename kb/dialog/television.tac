% The care robot also knows what is on three television channels, whose names sound alike.

use "basics.tac".

dialog care_robot {
  alike abc, nbc, cbs.
  synonyms television, tv, telly, channel, programme, program, watch.
}

intention no_request { becomes want_tv, want_abc, want_nbc, want_cbs. }
intention want_tv { sounds television. }
intention want_abc { sounds 0.8::abc, television. }
intention want_nbc { sounds 0.8::nbc, television. }
intention want_cbs { sounds 0.8::cbs, television. }

response say_hello { then want_tv, want_abc, want_nbc, want_cbs. }

response ask_channel {
  says 'Which channel: ABC, NBC or CBS?'.
  against want_tv -1.
  otherwise -10.
  then want_abc, want_nbc, want_cbs.
}

question confirm_abc { says 'Do you mean ABC?'. about want_abc. cost 1. }
question confirm_nbc { says 'Do you mean NBC?'. about want_nbc. cost 1. }
question confirm_cbs { says 'Do you mean CBS?'. about want_cbs. cost 1. }

response say_abc {
  says 'Here is what is on ABC.'.
  against want_abc 100.
  otherwise -100.
  then request_done.
}

response say_nbc {
  says 'Here is what is on NBC.'.
  against want_nbc 100.
  otherwise -100.
  then request_done.
}

response say_cbs {
  says 'Here is what is on CBS.'.
  against want_cbs 100.
  otherwise -100.
  then request_done.
}

test "it does not act on a channel that it hardly heard" {
  said 0.2::"NBC".
  expect not advice say_nbc.
}
