"""The .pomdp format, and saved policies."""

import json
import random
import re
from contextlib import suppress

import numpy as np
import pytest

from abduce import Error
from abduce.decide import METHODS, Model, load_model, load_policy, read_pomdp, solve, write_pomdp
from pomdps import DOORS, random_model

TABLES = ("moves", "sights", "rewards", "start")


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "m.pomdp").write_bytes(text.encode())
        return read_pomdp(tmp_path / "m.pomdp")

    return read


def test_later_entries_replace_earlier_ones(read):
    model = read(DOORS)
    assert model.payoffs.tolist() == [[-1, -1], [-100, 10], [10, -100]]
    assert model.sights[:, 0, 0].tolist() == [0.85, 0.5, 0.5]
    assert model.moves[:, 0, 0].tolist() == [1, 0.5, 0.5]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + DOORS.replace("\n", "\r\n"),
        DOORS.replace(" : ", ":"),
        DOORS.replace(":", "\t:\n")[DOORS.index("\n") + 2 :],
        DOORS.replace("listen", "R"),
    ],
)
def test_layout_does_not_matter(read, text):
    assert all((getattr(read(text), t) == getattr(read(DOORS), t)).all() for t in TABLES)


@pytest.mark.parametrize(
    ("line", "start"),
    [
        ("", [0.5, 0.5]),
        ("start: 0.25 0.75", [0.25, 0.75]),
        ("start: 0 1", [0, 1]),
        ("start: 1", [0, 1]),
        ("start: right", [0, 1]),
        ("start include: left 1", [0.5, 0.5]),
        ("start exclude: left", [0, 1]),
        ("start: 0.333 0.666", [1 / 3, 2 / 3]),
    ],
)
def test_every_form_of_start(read, line, start):
    assert read(DOORS.replace("start: uniform", line)).start == pytest.approx(start)


def test_costs_and_rewards_by_what_was_heard(read):
    model = read(
        DOORS.replace("reward", "cost")
        + "R: listen : left\n1 2\n3 4\nR: listen : right : right 5 7"
    )
    assert model.payoffs[0] == pytest.approx([-1.15, -6.7])


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("0.15 0.85", "0.15 0.95", 14, "add up to 1.1"),
        ("0.15 0.85", "0.14 0.85", 14, "add up to 0.99"),
        ("0.15 0.85", "0.15", 12, "needs 4 numbers"),
        ("0.15 0.85", "0,15 0,85", 14, "expected a number"),
        ("0.15 0.85", "-0.15 1.15", 14, "outside 0..1"),
        ("-1\n", "nan\n", 15, "outside"),
        ("O: listen", "OO: listen", 12, "does not begin an entry"),
        ("O: listen", "O: lisen", 12, "did you mean `listen`"),
        ("R: 2", "R: 3", 19, "from 0 to 2"),
        ("reward\n", "rewards\n", 3, "`reward` or `cost`"),
        ("0.95", "1.5", 2, "outside 0..1"),
        ("discount: 0.95", "", 7, "`discount:` is missing"),
        ("states: left right", "states: left left", 4, "twice"),
        ("states: left right", "states: 99999", 4, "the limit is"),
        ("T: listen identity", "", 19, "no probabilities for `T: listen : left`"),
        ("O: * uniform", "O: * uniform start: left", 11, "before the first"),
        ("R: 2 : 1 : * : * -100", "R: 2 :", 19, "after the colon"),
    ],
)
def test_a_mistake_is_refused_with_its_line(read, old, new, line, words):
    with pytest.raises(Error, match=re.escape(words)) as caught:
        read(DOORS.replace(old, new))
    assert caught.value.line == line


def mutated(chance):
    words = re.findall(r"\s+|:|[^\s:]+", DOORS)
    spare = [*words, "include", "exclude", "0", "²", "٣", "1e999", "9" * 5000, "\0", "#", ""]
    for _ in range(chance.randint(1, 3)):
        at = chance.randrange(len(words))
        words[at : at + chance.choice([0, 1, 1, 4, 200])] = [chance.choice(spare)]
    return "".join(words)


def test_any_text_is_read_or_refused_with_a_line(read):
    chance, lines = random.Random(1), set()
    for _ in range(600):
        try:
            assert read(mutated(chance)).moves.sum(2) == pytest.approx(1)
        except Error as error:
            lines.add(error.line)
    assert None not in lines
    assert len(lines) > 15


@pytest.mark.parametrize("seed", range(6))
def test_a_written_model_reads_back_to_the_last_digit(seed, tmp_path):
    model = random_model(seed, 4, 3, 3) if seed else load_model("dialog.basics")
    write_pomdp(model, tmp_path / "m.pomdp")
    again = read_pomdp(tmp_path / "m.pomdp")
    assert all((getattr(model, table) == getattr(again, table)).all() for table in TABLES)
    assert (again.states, again.actions, again.discount) == (
        model.states,
        model.actions,
        model.discount,
    )


def test_names_are_spelt_as_the_format_needs(tmp_path):
    model = random_model(1, states=5)
    names = ("a b", "a:b", "7", "reset", "#\nT")
    write_pomdp(Model(**vars(model) | {"states": names}), tmp_path / "m.pomdp")
    assert read_pomdp(tmp_path / "m.pomdp").states == ("a_b", "a_b_", "x7", "reset_", "x__T")


@pytest.mark.parametrize("horizon", [None, 3])
@pytest.mark.parametrize("method", METHODS)
def test_a_saved_policy_acts_the_same(method, horizon, tmp_path):
    policy = solve(random_model(5), method, horizon=horizon)
    policy.save(tmp_path / "saved")
    again = load_policy(tmp_path / "saved")
    beliefs = np.random.default_rng(0).dirichlet([0.5] * 3, 50)
    assert all((again.choices(beliefs, s) == policy.choices(beliefs, s)).all() for s in range(3))
    assert (again.bounds, again.horizon, again.method) == (policy.bounds, horizon, method)


def test_a_file_that_is_no_policy_is_refused(tmp_path):
    path = tmp_path / "saved.npz"
    solve(random_model(5), "amdp").save(path)
    whole = path.read_bytes()
    with np.load(path) as archive:
        parts = dict(archive)
    newer = json.dumps(json.loads(str(parts["header"])) | {"version": 2})
    for change, words in (
        ({"header": newer}, "version 2"),
        ({"step0": np.array([print], object)}, "not a saved policy"),
        ({"step0": parts["step0"] + 5}, "do not fit"),
        ({"moves": parts["moves"] * 2}, "add up to 1"),
    ):
        np.savez(path, **parts | change)
        with pytest.raises(Error, match=words):
            load_policy(path)
    chance = random.Random(0)
    for _ in range(200):
        at = chance.randrange(len(whole))
        path.write_bytes(whole[:at] + chance.randbytes(1) + whole[at + chance.choice([1, 9999]) :])
        with suppress(Error):
            assert (load_policy(path).tables[0] == parts["step0"]).all()
