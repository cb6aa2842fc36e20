"""Scanning many matches: filters, tables, files for other tools, and workers."""

import csv
import io
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from kloppy import sportscode

import abduce
import seasons
from abduce import season
from abduce.cli import main


@pytest.fixture(autouse=True)
def league(tmp_path, monkeypatch):
    seasons.set_up(tmp_path)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def found():
    return season.scan("own.tac", "league")


@pytest.fixture
def scan(capsys, tmp_path):
    return lambda *args: (main(["scan", str(tmp_path / "own.tac"), *args]), *capsys.readouterr())


def test_a_folder_is_scanned_in_order_and_each_file_once():
    Path("league/README.md").write_text("Made up.")
    found = season.scan("own.tac", ["league", Path("league/spring/../a.csv")])
    assert [Path(match.file).stem for match in found.matches] == ["a", "b", "c"]
    assert [(o.tactic, o.team_name, o.outcome) for o in found][:3] == [
        ("one_two", "Reds", "goal"),
        ("long_ball", "Real Blues", None),
        ("one_two", "Reds", "goal"),
    ]
    assert (len(found), found.complete, found.tactics["one_two"]) == (9, True, "There and back.")


def test_a_shot_is_an_outcome_only_soon_after_and_in_the_same_possession():
    *passes, shot = seasons.match("Reds", "Real Blues")[:3]
    changes = [{"goal": False}, {"time": 90}, {"episode": 2}, {"team": 8, "team_name": "Blues"}]
    found = season.scan("own.tac", [(str(c), [*passes, shot | c]) for c in changes])
    assert [o.outcome for o in found] == ["shot", None, None, None]


@pytest.mark.parametrize(
    ("filters", "count", "matches"),
    [
        ({"team": "REDS "}, 3, 2),
        ({"team": 7}, 3, 2),
        ({"team": ["blues", "real gr"]}, 6, 3),
        ({"player": "odegard"}, 3, 2),
        ({"player": "Ngolo Luk", "tactic": "One-twos"}, 2, 2),
        ({"player": "O’Day, D."}, 3, 2),
        ({"player": "Cyd Ng"}, 3, 2),
        ({"player": "smith", "team": "reds"}, 3, 2),
        ({"tactic": ["long", "long balls"]}, 3, 3),
    ],
)
def test_names_as_people_type_them(found, filters, count, matches):
    for narrowed in (season.scan("own.tac", "league", **filters), found.select(**filters)):
        assert (len(narrowed), len(narrowed.matches)) == (count, matches)


@pytest.mark.parametrize(
    ("args", "said"),
    [
        (["--team", "Real"], "could be `Real Blues` or `Real Greens`"),
        (["--team", "Redz"], "did you mean `Reds`"),
        (["--team", ""], "no team called"),
        (["--player", "Smith"], "could be `Ann Smith` or `Bo Smith`"),
        (["--player", "7"], "could be"),
        (["--player", "odegaard"], "did you mean `Zoë Ødegård`"),
        (["--tactic", "onetoo"], "did you mean `one_two`"),
        (["--min-belief", "2"], "outside 0..1"),
        (["-o", "found.xlsx"], "end its name in .csv"),
        (["-o", "nowhere/found.csv"], "folder is missing"),
        (["-o", "league/a.csv"], "one of the files to scan"),
        (["-o", "clips.xml", "--summary"], ".csv or .jsonl"),
        (["-o", "clips.xml", "--kickoff", "0"], "fit one video"),
        (["--kickoff", "0"], "add -o clips.xml"),
    ],
)
def test_a_mistake_is_named(scan, args, said):
    status, out, err = scan("league", *args)
    assert (status, out) == (2, "")
    assert said in err


def test_summaries_count_the_matches_played_even_without_the_tactic(found):
    def rows(by):
        return [row[:-2] for row in found.summary(by).rows]

    assert rows("tactic") == [("one_two", 6, 2, 6, 6), ("long_ball", 3, 1, 0, 0)]
    assert rows("team")[-2:] == [
        ("Reds", "one_two", 2, 1, 2, 2),
        ("Reds", "long_ball", 1, 0.5, 0, 0),
    ]
    assert ("Reds", "Ann Smith", "long_ball", 1, 0.5, 0, 0) in rows("player")
    assert rows("match")[0] == (str(Path("league/a.csv")), "Real Blues", "long_ball", 1, 1, 0, 0)


def test_several_matches_are_summed_up_unless_a_list_is_asked_for(scan):
    assert "per match" in scan("league")[1]
    assert "3 matches: 3 long_ball, 6 one_two in 21 events" in scan("league")[1]
    assert scan("league", "--list")[1].count("Reds v Real Blues") == 3
    assert scan("league/a.csv", "--team", "reds", "--tactic", "long ball")[0] == 1


def test_every_form_holds_the_same_rows(scan, found):
    for name in ("found.csv", "found.jsonl"):
        assert scan("league", "-o", name)[0] == 0
    printed = scan("league", "--csv")[1]
    assert Path("found.csv").read_bytes() == printed.encode("utf-8-sig")
    assert Path("found.jsonl").read_text() == scan("league", "--json")[1]
    roles = [row["roles"] for row in csv.DictReader(io.StringIO(printed))]
    assert roles[0] == "Zoë Ødegård; Ann Smith"
    assert roles == list(found.to_pandas()["roles"]) == list(found.to_polars()["roles"])
    assert found.to_polars().select("period", "x", "y", "end_x", "end_y").row(0) == (
        1,
        60,
        30,
        85,
        30,
    )


def test_frames_of_nothing_keep_their_columns(found):
    nothing = season.scan("own.tac", "league/a.csv", team="reds", tactic="long_ball")
    assert nothing.to_polars().schema == found.to_polars().schema
    assert list(nothing.to_pandas().columns) == list(found.to_pandas().columns)


@pytest.mark.parametrize("name", ["=1+1", "+1a", "-1a", "@SUM(A1)", "\t=1", " =1"])
def test_a_name_is_no_formula(name):
    events = seasons.match(name, "Reds", {name: (name, 'a",=1'), "Reds": ("A", "B")})
    found = season.scan("own.tac", [(name, [event | {"x": -1} for event in events])])
    first = next(csv.DictReader(io.StringIO(found.table().to_csv())))
    assert first["file"] == first["team_name"] == f"'{name}"
    assert (first["roles"], first["x"]) == (f"'{name}; a\",=1", "-1.0")


def test_clips_are_on_the_videos_clock(scan):
    def clips(*args):
        assert scan("league/a.csv", "-o", "clips.xml", *args)[0] == 0
        codes = sportscode.load("clips.xml").codes
        assert codes[0].labels["Player"] == ["Zoë Ødegård", "Ann Smith"]
        return [(c.code, c.timestamp.seconds, c.end_timestamp.seconds) for c in codes][::2]

    assert clips() == [("Reds one_two", 55, 67), ("Reds one_two", 2855, 2867)]
    assert [c[1] for c in clips("--kickoff", "10", "--kickoff", "60:00")] == [65, 3655]
    assert "has 2 periods" in scan("league/a.csv", "-o", "clips.xml", "--kickoff", "10")[2]


def test_each_match_has_its_own_clips_and_names_stay_text():
    name = "</code><b>&\x00"
    events = seasons.match(name, "Reds", {name: "AB", "Reds": "CD"})
    found = season.scan("own.tac", [("2026/a.csv", events), ("2027/a.csv", events)])
    assert found.save("clips.xml") == [Path("clips-a.xml"), Path("clips-a (2).xml")]
    assert sportscode.load("clips-a.xml").codes[0].code == "</code><b>&\ufffd one_two"


def test_moves_that_broke_off_are_kept_apart():
    kb = abduce.loads(seasons.TACTICS + "tactic set_up(A) { pass(A, B). pass(B, A). shot(A). }")
    events = seasons.match("Reds", "Real Blues")[:-1]
    asked = {"tactic": "set_up", "min_belief": 0.3}
    assert [o.period for o in season.scan(kb, [("a", events)], **asked)] == [1]
    found = season.scan(kb, [("a", events)], unfinished=True, **asked)
    assert [(o.period, o.complete) for o in found] == [(1, True), (2, False)]
    assert found[1].steps[-1].status == "expected"
    assert [row["count"] for row in found.summary()] == [1]


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_a_broken_file_is_named_and_skipped(scan, jobs):
    whole = scan("league", "--json")[1]
    Path("league/broken.json").write_text('{"action": "pass"')
    Path("league/empty.json").touch()
    status, out, err = scan("league", "--json", "--jobs", jobs)
    assert "empty.json: it holds no events" in err
    assert (status, out) == (2, whole)
    assert f"skipped {Path('league/broken.json')}: " in err


def test_python_warns_of_a_broken_file_and_refuses_only_broken_ones():
    with pytest.warns(UserWarning, match="skipped gone.csv"):
        found = season.scan("own.tac", ["gone.csv", "league"])
    assert (list(found.skipped), found.complete) == (["gone.csv"], False)
    with pytest.warns(UserWarning), pytest.raises(abduce.Error, match="none of the 2 files"):
        season.scan("own.tac", ["gone.csv", "lost.csv"])


def test_the_progress_bar_counts_matches(capsys):
    season.scan("own.tac", "league", progress=True)
    assert "0/3" in capsys.readouterr().err


def test_a_cluster_finds_the_same(scan, monkeypatch):
    from distributed import LocalCluster

    Path("league/broken.csv").write_text("no, header\n")
    loopback = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": None}
    loopback["scheduler_kwargs"] = {"dashboard_address": "127.0.0.1:0", "dashboard": False}
    with LocalCluster(n_workers=1, threads_per_worker=2, **loopback) as cluster:
        monkeypatch.chdir("league")  # The worker stays where it started.
        here = scan(".", "--json")
        status, out, err = scan(".", "--json", "--scheduler", cluster.scheduler_address)
        assert cluster.scheduler.n_tasks == 4
    assert (status, out) == here[:2]
    assert "broken.csv" in err


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_ctrl_c_stops_the_workers_quietly():
    os.mkfifo("endless.csv")
    with Path("own.tac").open("a") as file:
        file.write("%" * 200_000)  # No pipe holds a task this large.
    os.mkfifo("unending.csv")
    command = [sys.executable, "-m", "abduce", "scan", "own.tac", "endless.csv", "unending.csv"]
    process = subprocess.Popen(
        [*command, "league", "--jobs", "2", "-o", "found.csv"],
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    with Path("endless.csv").open("w"):  # This opens once a worker is reading it.
        os.killpg(process.pid, signal.SIGINT)
        errors = process.communicate(timeout=60)[1]  # This waits for every worker to close it.
    assert (errors, process.returncode) == (b"", 130)
    assert not list(Path().glob("*found.csv"))


def test_json_has_the_fields_of_a_hypothesis(scan):
    first = json.loads(scan("league/a.csv", "--json")[1].splitlines()[0])
    assert (first["args"], first["team"], first["team_name"]) == (["7", "8"], 7, "Reds")
    assert first["names"] == {"7": "Zoë Ødegård", "8": "Ann Smith"}
    assert first["steps"][1]["event"]["time"] == 62


@pytest.mark.parametrize("command", ["scan", "recognize"])
def test_undeclared_actions_are_named_when_nothing_is_found(command, capsys):
    Path("tea.tac").write_text(
        "action boil(Player). action pour(Player). action nap(Player).\n"
        "tactic tea(P) { prior 0.3. boil(P). pour(P). }"
    )
    Path("misnamed.csv").write_text("action,player\nNap,a\nheat,a\nfill,a\nfill,a\n")
    Path("extra.csv").write_text("action,player\nhum,a\nboil,a\npour,a\n")
    assert main([command, "tea.tac", "misnamed.csv"]) == 1
    assert "does not declare these actions: `fill`, `heat`\n" in capsys.readouterr().err
    assert main([command, "tea.tac", "extra.csv"]) == 0
    assert "does not declare" not in capsys.readouterr().err
