action light.
action stir.
action serve.

tactic simmer {
  start: light.
  without stir for 10 min.
  serve within 5 min of start.
%       ^ the time limits cannot all be met
}
