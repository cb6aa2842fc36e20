% A pumping station, made up. A tank feeds three pumps, of which two must run. Each draws its power
% from one of two buses. The mains feed both buses, and a diesel generator backs up bus a.
% A prior is the chance that the fault has arisen since the last inspection.

pump(p1).  pump(p2).  pump(p3).
bus(a).  bus(b).
feeds(a, p1).  feeds(a, p2).  feeds(b, p3).

% Faults

0.004::tank_empty.
0.003::pipe_burst.
0.002::valve_stuck_shut; 0.006::valve_stuck_open.
0.03::seized(P) :- pump(P).
0.05::clogged(P) :- pump(P).
0.01::tripped(B) :- bus(B).
0.04::mains_down.
0.06::battery_flat.
0.02::out_of_diesel.

% What follows from them

generator_dead :- battery_flat.
generator_dead :- out_of_diesel.

bus_dead(B) :- tripped(B).
bus_dead(a) :- mains_down, generator_dead.
bus_dead(b) :- mains_down.

stopped(P) :- seized(P).
stopped(P) :- feeds(B, P), bus_dead(B).

no_output(P) :- stopped(P).
no_output(P) :- clogged(P).

no_flow :- 2 { no_output(p1); no_output(p2); no_output(p3) }.
no_flow :- tank_empty.
no_flow :- pipe_burst.
no_flow :- valve_stuck_shut.

% Signs. Those with a prior can fail to show.

lights_out :- mains_down.
0.95::low_level_alarm :- tank_empty.
0.8::wet_floor :- pipe_burst.
0.05::wet_floor.  % a cleaner has been

% What can be checked, and in how many minutes

observable(lights_out, 1).
observable(low_level_alarm, 1).
observable(wet_floor, 2).
observable(stopped(_), 3).
observable(bus_dead(_), 5).
observable(generator_dead, 10).
observable(valve_stuck_shut, 15).
observable(clogged(_), 30).

query(no_flow).

test "a tripped bus stops two pumps at once" {
  expect best no_flow because tripped(a).
  expect not no_flow because tripped(b).
  expect count no_flow = 26.
}

test "the generator keeps two pumps running" {
  given mains_down.
  expect no_flow because battery_flat.
  expect not no_flow because true.
}

test "a running pump clears its bus" {
  given not stopped(p1).
  expect not no_flow because tripped(a).
  expect best no_flow because tank_empty.
}

test "a quiet alarm speaks against an empty tank, but does not rule it out" {
  given not stopped(p1), not low_level_alarm.
  expect no_flow because tank_empty.
  expect best no_flow because pipe_burst.
}

test "a wet floor is weak evidence" {
  given wet_floor.
  expect probability pipe_burst = 0.046.
}
