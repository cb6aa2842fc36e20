% Why is the lawn wet? The numbers are made up.

0.2::rain.
0.4::sprinkler.
0.05::burst_pipe.
0.9::pressure.

wet :- rain.
wet :- sprinkler, pressure.
wet :- burst_pipe, pressure.

cloudy :- rain.
0.8::meter_spins :- burst_pipe.
:- rain, drought.

utility(burst_pipe, -200).
