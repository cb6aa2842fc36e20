"""Dialogs written in .tac, and the commands that solve, simulate and talk to them."""

import io
import json
import random
import re
import subprocess
import sys
from contextlib import suppress

import numpy as np
import pytest

import abduce
from abduce.cli import main
from abduce.decide import Conversation, entropy, load_dialog, load_model, simulate, solve
from pomdps import DOORS

CAFE = """
dialog cafe { discount 0.9. error 0.2. start idle. ends served. alike tea, coffee. }
intention idle { sounds hello. becomes 0.2::want_tea, 0.3::want_coffee. }
intention want_tea { sounds tea. }
intention want_coffee { sounds 0.5::coffee, tea. }
intention served { sounds hello. becomes idle. }
response pour_tea { against want_tea 10. otherwise -20. then served. }
response pour_tea { reward 3 when want_tea, heard(hello) or want_coffee, not heard(tea). }
question check { about want_tea. cost 1. accuracy 0.8. }
question repeat { cost 2. then 0.5::idle when served or want_tea. }
"""


def test_the_blocks_become_these_tables():
    model = load_model(abduce.loads(CAFE))
    assert model.observations == ("hello", "tea", "coffee", "yes", "no")
    assert (model.discount, model.start.tolist(), model.ends) == (0.9, [1, 0, 0, 0], ("served",))
    assert model.moves[0].tolist() == [[0.5, 0.2, 0.3, 0], [0, 0, 0, 1], [0, 0, 1, 0], [1, 0, 0, 0]]
    assert model.moves[2, 1].tolist() == [0.5, 0.5, 0, 0]
    spoken = [[0.8, 0.1, 0.1], [0.03, 0.8, 0.17], [0.03, 0.485, 0.485]]
    assert model.sights[0, :3, :3] == pytest.approx(np.array(spoken))
    assert model.sights[1, :, 3] == pytest.approx([0.2, 0.8, 0.2, 0.2])
    assert model.payoffs[0] == pytest.approx([-20, 10 + 3 * 0.8, -20 + 3 * 0.515, -20])
    assert model.payoffs[1:, 0] == pytest.approx([-1, -2])
    assert load_model(abduce.loads(CAFE), error=0).sights[0, 1, 1] == 1


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("against want_tea", "against want_te", "did you mean `want_tea`"),
        ("against want_tea 10", "against want_tea", "each with its payoff"),
        ("against want_tea 10", "against want_tea 10, want_tea 5", "twice"),
        ("otherwise -20", "otherwse -20", "did you mean `otherwise`"),
        ("otherwise -20", "otherwise -20. otherwise 1", "twice"),
        ("otherwise -20", "otherwise -20 when idle", "only `then` and `reward`"),
        ("otherwise -20", "urgency 0.5", "is for tactics"),
        ("error 0.2", "error 20", "from 0 to 1"),
        ("cost 1", "cost -1", "0 or more"),
        ("0.2::want_tea", "0.8::want_tea", "add up to 1.1"),
        ("0.5::coffee, tea", "0.5::coffee", "add up to 0.5"),
        ("heard(hello)", "heard(helo)", "not an utterance"),
        ("served or want_tea", "heard(tea)", "cannot depend on `heard`"),
        ("alike tea", "alike toffee", "not an utterance"),
        ("cost 2", "accuracy 0.5", "yes-or-no"),
        ("question repeat", "question pour_tea", "already `response pour_tea`"),
        ("question repeat", "dialog bar. question repeat", "only one dialog"),
    ],
)
def test_a_mistake_in_a_block_is_refused_with_its_place(old, new, words):
    with pytest.raises(abduce.Error, match=words) as caught:
        abduce.loads(CAFE.replace(old, new))
    assert caught.value.line


def mutated(chance):
    words = re.findall(r"\s+|[0-9.]*[0-9]|\w+|::|.", CAFE)
    for _ in range(chance.randint(1, 2)):
        at = chance.randrange(len(words))
        alike = [
            w for w in [*words, "X", "f(X)", "0", "1"] if w[0].isalpha() == words[at][0].isalpha()
        ]
        words[at] = chance.choice(alike)
    return "".join(words)


def test_whatever_loads_is_a_sound_model():
    chance, loaded = random.Random(0), 0
    for _ in range(300):
        with suppress(abduce.Error):
            kb = None
            kb = abduce.loads(mutated(chance))
        if kb:
            assert load_model(kb).moves.sum(2) == pytest.approx(1)
            loaded += 1
    assert loaded > 20


@pytest.fixture(scope="module")
def robot():
    dialog = load_dialog("dialog")
    return dialog, solve(dialog.model, "amdp", seconds=60)


def test_the_care_robot_has_the_papers_sizes(robot):
    assert (len(load_model("dialog.basics").states), len(robot[0].model.states)) == (7, 17)


@pytest.mark.parametrize(
    "exchange",
    [
        {"What TIME is it?": "confirm_time", "yes": "say_time", "thanks": "wait"},
        {"a message for my son": "confirm_son", "yes": "record_for_son", "I am well": "wait"},
        {"a message for my son": "confirm_son", "no, the nurse": "confirm_nurse"},
        {"what is on tv?": "ask_channel", "CBS": "say_cbs"},
        {"hello": "say_hello", "the weather": "ask_day"},
        {"the time": "confirm_time", "yes": "say_time", "thanks": "wait", "tv": "ask_channel"},
    ],
)
def test_it_answers_what_is_cheap_and_confirms_what_is_costly(robot, exchange):
    talk = Conversation(*robot)
    for text, action in exchange.items():
        talk.hear(text)
        assert talk.action == action


def test_it_does_not_act_on_a_doubtful_utterance(robot):
    talk = Conversation(*robot)
    assert talk.hear("the time please", 0.2) == {"time": 0.2}
    assert talk.action != "say_time"


@pytest.mark.parametrize(
    ("text", "heard"),
    [
        ("not my son", ["not son"]),
        ("It isn\u2019t for my son but for the nurse", ["not son", "nurse"]),
        ("not my son or grandson, the nurse", ["not son", "not grandson", "nurse"]),
        ("not right the nurse", ["no", "nurse"]),
        ("I'm not sure", ["not yes"]),
    ],
)
def test_what_is_denied_is_not_done(robot, text, heard):
    talk = Conversation(*robot)
    talk.hear("a message for my son")
    assert list(talk.hear(text)) == heard
    assert talk.belief["to_son"] < 0.4 and talk.action != "record_for_son"


@pytest.mark.parametrize(
    "command",
    [
        "solve cafe.tac -o cafe.tac",
        "solve . --write-pomdp cafe.tac",
        "solve m.pomdp -o ./m.pomdp",
        "solve cafe.tac -o m.pomdp --write-pomdp m.pomdp",
    ],
)
def test_solving_does_not_write_over_a_model(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    models = {"cafe.tac": CAFE, "m.pomdp": DOORS}
    for name, text in models.items():
        (tmp_path / name).write_text(text)
    assert main([*command.split(), "--method", "mdp"]) == 2
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == models


def test_a_model_may_be_compiled_or_gzipped_but_is_no_policy(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    abduce.compile("dialog.basics", "d.tacc")
    assert main(["solve", "d.tacc", "--method=mdp", "-o", "p", "--write-pomdp=m.pomdp.gz"]) == 0
    assert "Wrote p." in capsys.readouterr().out
    assert len(load_model("m.pomdp.gz").states) == 7
    assert main(["chat", "p"]) == 2
    assert "--policy" in capsys.readouterr().err


def test_one_object_in_place_of_another_is_named(robot):
    dialog, policy = robot
    for call, args, maker in [
        (simulate, [dialog.model], "solve"),
        (simulate, [policy, "dialog"], "load_model"),
        (Conversation, [dialog.model, policy], "load_dialog"),
    ]:
        with pytest.raises(abduce.Error, match=f"`{maker}` gives one"):
            call(*args)
    assert entropy({"tea": 0.5, "coffee": 0.5}) == 1
    assert "2 runs, value" in repr(simulate(policy, runs=2, steps=3))


def test_a_policy_goes_from_solve_to_simulate_and_chat(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(command):
        assert main([*command.split(), "--json"]) == 0
        return [json.loads(line) for line in capsys.readouterr().out.splitlines()]

    assert (
        run("solve dialog.basics --method amdp -o p --write-pomdp m.pomdp")[0]["action"] == "wait"
    )
    (found,) = run("simulate m.pomdp --policy p --method mdp --runs 20 --plot $^$.svg")
    assert [policy["policy"] for policy in found["policies"]] == ["p", "mdp"]
    assert "<svg" in (tmp_path / "$^$.svg").read_text()
    monkeypatch.setattr("sys.stdin", io.StringIO("the time @0.95\n"))
    assert run("chat dialog.basics --policy p")[1]["heard"] == {"time": 0.95}
    assert main(["chat", "dialog", "--policy", "p"]) == 2
    assert "other states" in capsys.readouterr().err


def test_other_commands_do_not_load_numpy():
    code = "import sys, abduce.cli; abduce.cli.parser(); abduce.load('dialog'); print(*sys.modules)"
    assert "numpy" not in subprocess.check_output([sys.executable, "-c", code], text=True).split()
