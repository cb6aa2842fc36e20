action boil { suceeds 0.9. }
%             ^ did you mean `succeeds`?
tactic tea { boil. }
