action boil.
tactic make_tea { boil. }

test "nothing" {
  expect not make_tae.
%            ^ did you mean `make_tea`?
}
