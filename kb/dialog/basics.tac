% A care robot that tells the time and the weather: the 7-state dialog of Roy, Pineau and Thrun,
% "Spoken Dialog Management for Robots". The states are theirs. The numbers are made up.

dialog care_robot {
  discount 0.95.
  error 0.2.
  changes 0.02.
  start no_request.
  ends request_done.
  alike today, tomorrow.
  synonyms silence, '', nothing, 'never mind'.
  synonyms hello, hi, hey, robot, 'good morning', 'excuse me', help.
  synonyms time, clock, hour, 'how late'.
  synonyms weather, forecast, rain, raining, sunny, cold, warm, umbrella.
  synonyms today, outside, 'this afternoon'.
  synonyms thanks, 'thank you', bye, goodbye, great.
  synonyms yes, yeah, yep, right, correct, sure, ok, okay, 'please do'.
  synonyms no, nope, wrong, 'not right', 'not that'.
}

intention no_request {
  sounds silence.
  becomes 0.1::no_request, 0.3::request_begun, want_time, want_weather, want_today, want_tomorrow.
}

intention request_begun { sounds hello. }
intention want_time { sounds time. }
intention want_weather { sounds weather. }
intention want_today { sounds 0.8::today, weather. }
intention want_tomorrow { sounds 0.8::tomorrow, weather. }
intention request_done { sounds thanks. becomes no_request. }

response wait { against no_request 0, request_done 0. otherwise -10. }

response say_hello {
  says 'Hello. What can I do for you?'.
  against request_begun -1.
  otherwise -10.
  then want_time, want_weather, want_today, want_tomorrow.
}

% Repeating is more tiresome than a yes or no, and worst for somebody who has nothing to say.
question ask_repeat {
  says 'Sorry, could you say that again?'.
  cost 4.
  reward -4 when heard(silence).
}

response ask_day {
  says 'The weather for today, or for tomorrow?'.
  against want_weather -1.
  otherwise -10.
  then want_today, want_tomorrow.
}

question confirm_time { says 'Did you ask for the time?'. about want_time. cost 1. }
question confirm_today { says 'Do you mean the weather today?'. about want_today. cost 1. }
question confirm_tomorrow { says 'Do you mean the weather tomorrow?'. about want_tomorrow. cost 1. }

response say_time {
  says 'Here is the time.'.
  against want_time 100.
  otherwise -100.
  then request_done.
}

response say_today {
  says 'Here is the weather for today.'.
  against want_today 100.
  otherwise -100.
  then request_done.
}

response say_tomorrow {
  says 'Here is the forecast for tomorrow.'.
  against want_tomorrow 100.
  otherwise -100.
  then request_done.
}

test "it asks which day is meant" {
  said "what is the weather like?".
  expect advice ask_day.
  said "tomorrow".
  expect advice say_tomorrow.
}
