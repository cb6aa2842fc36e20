type vehicle = t1.
action drive(V: vehicel).
%               ^ did you mean `vehicle`?
