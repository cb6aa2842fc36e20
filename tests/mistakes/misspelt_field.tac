action boil.

tactic tea {
  b: boil.
  where b.celcius > 90.
%         ^ did you mean `celsius`?
}

test "hot" {
  0: boil with celsius = 95.
  expect tea.
}
