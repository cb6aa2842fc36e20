% Two ways to make a chance. The numbers are made up.

0.7::wing_free.

action carry { requires wing_free. succeeds 0.9. effect 0.8::at_byline. }
action cross { requires at_byline. succeeds 0.6. effect 0.3::chance. effect 0.25::turnover. }
action shoot { succeeds 0.5. effect 0.1::chance. }

tactic wing_attack { carry. cross. }
tactic long_shot { shoot. }

utility(chance, 100).
utility(turnover, -10).
