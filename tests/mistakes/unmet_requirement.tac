action pour { requires boiling. }
%                      ^ `pour` can never happen
tactic tea { pour. }
