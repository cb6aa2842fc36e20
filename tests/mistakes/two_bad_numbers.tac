action boil {
  succeeds 95.
%          ^ for 95%, write 0.95
  seen 1.5.
%      ^ 1.5 is outside 0..1
}
tactic tea { boil. }
