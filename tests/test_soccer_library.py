"""The bundled soccer library, on made-up passes."""

import pytest

import abduce


def passing(*passes):
    names = ("time", "player", "receiver", "x", "y", "end_x", "end_y")
    return [{"action": "pass", "kind": "open", **dict(zip(names, p, strict=True))} for p in passes]


@pytest.mark.parametrize(
    ("tactic", "passes", "near_miss"),
    [
        ("one_two", [(0, 1, 2, 40, 30, 45, 35), (2, 2, 1, 45, 35, 50, 30)], {"time": 4.5}),
        ("one_two", [(0, 1, 2, 40, 30, 45, 35), (2, 2, 1, 45, 35, 50, 30)], {"end_x": 44}),
        ("third_man", [(0, 1, 2, 40, 30, 58, 35), (1, 2, 3, 58, 35, 52, 40)], {"end_x": 70}),
        ("switch_of_play", [(0, 1, 2, 40, 5, 45, 60)], {"end_y": 40}),
        ("switch_of_play", [(0, 1, 2, 40, 60, 45, 5)], {"kind": "cross"}),
        ("switch_of_play", [(0, 1, 2, 40, 5, 42, 34), (2, 2, 3, 42, 34, 45, 60)], {"time": 9}),
    ],
)
def test_each_tactic_has_a_match_and_a_near_miss(tactic, passes, near_miss):
    kb, events = abduce.load("soccer"), passing(*passes)
    assert [h.tactic for h in kb.scan(events)] == [tactic]
    assert list(kb.scan([*events[:-1], events[-1] | near_miss])) == []
