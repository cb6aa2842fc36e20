"""`adjust` blocks overlay a knowledge base's numbers, or say why they no longer can."""

import random

import pytest

import abduce
from abduce.learning.estimates import authored

BASE = """
action pass(A, B) { succeeds 0.8. effect 0.9::has_ball(B). effect not has_ball(A). }
action shot(A).
phase finish(A) { either { shot(A). } or { weight 3. pass(A, _). } }
tactic move(A) { p: pass(_, A). where p.x > 50. finish(A). effect 0.5::chance. }
tactic move(A) { optional { p: pass(A, _). where p.x > 50. } shot(A). effect 0.25::chance. }
utility(chance, 10).
"""
OVERLAY = """
adjust pass { succeeds 0.7. seen 0.6. background 0.75. effect 0.4::has_ball(B). }
adjust finish { either 2, 6. }
adjust move {
  prior 0.03.
  weights 1, 4.
  stray 0.2 when p.x > 50.
  stray 0.3 when (p.x>50).
  effect 0.1::chance.
  effect 0.2::chance.
}
adjust chance { utility -4. }
"""
WRITTEN_IN = """
action pass(A, B) {
  succeeds 0.7. seen 0.6. background 0.75. effect 0.4::has_ball(B). effect not has_ball(A).
}
action shot(A).
phase finish(A) { either { weight 2. shot(A). } or { weight 6. pass(A, _). } }
tactic move(A) { prior 0.03. p: pass(_, A). where 0.2::p.x > 50. finish(A). effect 0.1::chance. }
tactic move(A) {
  weight 4. optional { p: pass(A, _). where 0.3::p.x > 50. } shot(A). effect 0.2::chance.
}
utility(chance, -4).
"""


def numbers(text):
    return [(key, value) for (key, _), value in authored(abduce.loads(text).index).items()]


def test_an_overlay_is_the_same_as_writing_its_numbers_in():
    assert numbers(BASE + OVERLAY) == numbers(OVERLAY + BASE) == numbers(WRITTEN_IN)
    assert numbers(BASE) != numbers(WRITTEN_IN)
    events = [{"action": "pass", "args": [1, 2], "x": 60}, {"action": "shot", "args": [2]}]
    one, other = (abduce.loads(t).scan(events, min_belief=0) for t in (BASE + OVERLAY, WRITTEN_IN))
    assert [(h.belief, h.eu) for h in one] == [(h.belief, h.eu) for h in other] != []


def test_the_last_adjustment_counts():
    kb = abduce.loads(BASE + "adjust shot { seen 0.1. background 0.2. } adjust shot { seen 0.3. }")
    assert (kb.library.actions["shot"].seen, kb.library.actions["shot"].background) == (0.3, 0.2)


@pytest.mark.parametrize(
    ("block", "said"),
    [
        ("adjust mov { prior 0.1. }", "did you mean `move`"),
        ("adjust move { priors 0.1. }", "did you mean `prior`"),
        ("adjust finish { prior 0.1. }", "`finish` has no `prior`"),
        ("adjust move { weights 1, 2, 3. }", "2 alternatives here, not 3"),
        ("adjust move { weights 1, 0. }", "above 0"),
        ("adjust move { prior 2. }", "outside 0..1"),
        ("adjust move { prior. }", "expected `prior 0.5.`"),
        ("adjust move { stray 0.2. }", "stray 0.3 when CONDITION"),
        ("adjust move { stray 0.2 when p.x > 60. }", "has no `where p.x > 60`"),
        ("adjust move { effect 0.2::chance. }", "`effect chance` 2 times"),
        ("adjust pass { effect 0.2::has_ball(A). }", "has no `effect has_ball(A)`"),
        ("adjust pass { seen 0.2. seen 0.3. }", "`seen` 1 time"),
    ],
)
def test_an_overlay_that_does_not_suit_names_its_place(block, said):
    with pytest.raises(abduce.Error) as caught:
        abduce.loads(BASE + block)
    assert said in str(caught.value)
    assert caught.value.line == BASE.count("\n") + 1


def test_a_damaged_overlay_loads_or_is_refused():
    rng, words, outcomes = random.Random(1), OVERLAY.split(), set()
    for _ in range(150):
        damaged = words.copy()
        damaged[rng.randrange(len(words))] = rng.choice([*words, "", "0.", "1e999.", "not"])
        try:
            outcomes.add(len(numbers(BASE + " ".join(damaged))))
        except abduce.Error as error:
            outcomes.add(error.line is not None)
    assert outcomes == {True, len(numbers(BASE))}
