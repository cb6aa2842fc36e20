action boil.
tactic make_tea { boil. }

test "hot" {
  0: boil celsius = 95.
%                 ^ with x = 60
  expect make_tea.
}
