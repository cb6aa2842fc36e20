action boil.

tactic tea {
  b: boil.
  where b.pot = ketle.
%               ^ did you mean `kettle`?
}

test "hot" {
  0: boil with pot = kettle.
  expect tea.
}
