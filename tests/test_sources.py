"""Files of events, all made up."""

import gzip
import io
import json
from datetime import timedelta

import pandas
import polars
import pytest

import abduce
from abduce import files, sources
from abduce.sources import check_events, stream_events

CLEAN = [
    {"action": "pass", "player": "Zoë", "time": 1.5, "success": True},
    {"action": "shot", "player": 9, "time": 3},
]
SAME = {
    "clean.csv": "action,player,time,success\npass,Zoë,1.5,true\nshot,9,3,\n",
    "excel.csv": "\ufeffMatch 1;;\r\nAction;Player;Time;Success\r\n"
    "pass;Zoë;1,5;TRUE\r\n;;;\r\nshot;9;3\r\n",
    "spaced.tsv": "action\tplayer\ttime\tsuccess\n pass\tZoë \t1.5\tTrue\n\nshot\t9\t3\tNA",
    "typed.csv": "Action,Player,Time (s),success\n"
    "pass,Zoe\u0308,0:01.5,true\nshot,\uff19,00:00:03\n",
    "texts.jsonl": '{"Action": "pass", "Player": " Zoe\\u0308", "Time": "1.5", "Success": true}\n'
    '{"action": "shot", "player": 9, "time": "0:03"}',
    "lines.jsonl": "\n\n".join(map(json.dumps, CLEAN)),
    "list.json": json.dumps(CLEAN, indent=2),
}


def read(folder, name, text):
    data = text.encode()
    (folder / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
    return list(abduce.read_events(folder / name))


@pytest.mark.parametrize("suffix", ["", ".gz"])
@pytest.mark.parametrize("name", SAME)
def test_every_form_gives_the_same_events(tmp_path, name, suffix):
    events = read(tmp_path, name + suffix, SAME[name])
    assert [{k: v for k, v in e.items() if v is not None} for e in events] == CLEAN


@pytest.mark.parametrize(
    "text",
    ["pass(7, 'Van Dijk').\n% later\nshot(_)\nwhistle\n", "(pass 7 'Van Dijk')(shot _) (whistle)"],
)
def test_a_list_of_atoms(tmp_path, text):
    assert read(tmp_path, "trace.txt", text) == [
        {"action": "pass", "args": [7, "Van Dijk"]},
        {"action": "shot", "args": [None]},
        {"action": "whistle", "args": []},
    ]


@pytest.mark.parametrize(
    ("name", "text", "line", "message"),
    [
        ("a.csv", "type,player\npass,7\n", 1, "no column called `action`"),
        ("a.csv", "action,x\npass,7\npass,1,5\n", 3, "3 cells"),
        ("a.csv", 'action,x\npass,"7\n', 2, "not CSV"),
        ("a.csv", "action,time\npass,1\npass,1:75\n", 3, "must be a time"),
        ("a.json", '[{"action": "pass"},\n 7]', 2, "a JSON object"),
        ("a.json", '[{"action": "pass"}\n {}]', 2, "expecting ','"),
        ("a.json", '[{"action": "pass"},\n', 1, "never closed"),
        ("a.json", '{"a":' * 100_000, 1, "too deep"),
        ("a.xml", "<match/>", 1, "no provider's"),
        ("a.csv", "action,x,X\n", 1, "two columns"),
        ("a.jsonl", '{"action": "pass"}\n{"action": }\n', 2, "not JSON"),
        ("a.txt", "pass(7, 9)\npass(7,\n", 2, "expected an action"),
        ("a.json", '{"events": [{"matchPeriod": 1}]}', None, "as Wyscout events"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_file_is_refused_at_its_line(tmp_path, name, text, line, message):
    with pytest.raises(abduce.Error, match=message) as caught:
        read(tmp_path, name, text)
    assert caught.value.line == line


def test_a_bad_value_is_traced_to_its_line(tmp_path):
    events = read(tmp_path, "a.csv", "action,success\npass,1\npass,soon\n")
    with pytest.raises(abduce.Error) as caught:
        abduce.load("soccer").scan(events)
    assert caught.value.line == 3


@pytest.mark.parametrize(
    ("cell", "args"),
    [
        ("7 9", [7, 9]),
        ("[7,,9]", [7, None, 9]),
        ("(Van Dijk, N'Golo, O'Neil)", ["Van Dijk", "N'Golo", "O'Neil"]),
        ("cup(red, big)", ["cup(red, big)"]),
        ("['a, b', null]", ["a, b", None]),
    ],
)
def test_arguments_in_one_cell(tmp_path, cell, args):
    assert read(tmp_path, "a.csv", f'action,args\npass,"{cell}"')[0]["args"] == args


def test_a_table_is_known_by_its_header_and_an_atom_may_nest(tmp_path):
    assert read(tmp_path, "a.txt", "action;x\nput;1") == [{"action": "put", "x": 1}]
    assert read(tmp_path, "a.txt", "put(on(cup), 2).")[0]["args"] == ["on(cup)", 2]


def test_the_word_action_does_not_make_a_list_of_atoms_a_table(tmp_path):
    events = read(tmp_path, "a.txt", "% time, action, who\nset(mode, action,\n on)")
    assert events == [{"action": "set", "args": ["mode", "action", "on"]}]
    assert read(tmp_path, "a.txt", "set(a, action, 1, 1, b)")[0]["args"] == [
        "a",
        "action",
        1,
        1,
        "b",
    ]


def streamed(data):
    return list(stream_events(io.BytesIO(data), "feed"))


def test_a_stream_goes_on_after_a_bad_line_and_names_it():
    lines = b'{"action": "pass"}\n\n{"action"\nshot(9). run(7).\r\n\xff\n' + b"x" * 2**21 + b"\nend"
    first, broken, atoms, garbled, long, last = streamed(lines)
    assert first == [{"action": "pass"}]
    assert [(event["action"], event.span.place) for event in atoms] == [
        ("shot", "feed:4"),
        ("run", "feed:4"),
    ]
    assert [error.line for error in (broken, garbled, long)] == [3, 5, 6]
    assert last == [{"action": "end", "args": []}]


def test_a_stream_is_a_table_after_its_header():
    good, bad, odd = streamed(b"\xef\xbb\xbfAction;Time\npass;1:02,5\npass;1;2\naction;3\n")
    assert (good, bad.line) == ([{"action": "pass", "time": 62.5}], 3)
    assert odd == [{"action": "action", "time": 3}]


def test_a_stream_is_read_no_further_than_the_line_it_yields():
    stream = io.BytesIO(b"pass(1, 2)\nshot(2)\n")
    next(stream_events(stream, "feed"))
    assert stream.read() == b"shot(2)\n"


@pytest.mark.parametrize("make", [pandas.DataFrame, polars.DataFrame, polars.LazyFrame])
def test_a_data_frame_gives_plain_values_and_leaves_out_missing_ones(make):
    times = [timedelta(seconds=1.5), timedelta(minutes=1)]
    frame = make({"Action": ["pass", "shot"], "time": times, "receiver": [9, None]})
    events = list(abduce.read_events(frame))
    assert json.dumps(events) == json.dumps(
        [{"action": "pass", "time": 1.5, "receiver": 9}, {"action": "shot", "time": 60.0}]
    )


def test_what_cannot_be_read_or_used_is_named(tmp_path):
    read(tmp_path, "a.csv", SAME["clean.csv"])
    for arguments, options, message in [
        ([pandas.DataFrame({"event_type": ["PASS"]})], {}, "pass the dataset itself"),
        ([7], {}, "cannot read events from 7"),
        ([tmp_path / "a.csv", "b.xml"], {}, "b.xml has no use"),
        ([tmp_path / "a.csv"], {"kickable": 2}, "events, not positions"),
        ([tmp_path / "a.csv"], {"pitch": (0, 5)}, "above 0"),
    ]:
        with pytest.raises(abduce.Error, match=message):
            list(abduce.read_events(*arguments, **options))


def spread(length, width, left=0, bottom=0):
    """Passes from all over a pitch."""
    grid = [(left + length * i / 20, bottom + width * j / 10) for i in range(21) for j in range(11)]
    return [{"action": "pass", "x": x, "y": y} for x, y in grid]


SOCCER = ["pass", "carry", "shot", "regain"]


@pytest.mark.parametrize(
    "pitch", [(1, 1), (100, 100), (120, 80), (10500, 6800), (30, 20), (105, 68, -52.5, -34)]
)
def test_soccer_in_another_unit_is_refused_until_the_pitch_is_given(pitch):
    events = spread(*pitch)
    check_events(["pass"], events, "any other game")
    with pytest.raises(abduce.Error, match="--pitch"):
        check_events(SOCCER, events, "match")
    converted = list(abduce.read_events(pandas.DataFrame(events), pitch=pitch[:2]))
    assert converted == [pytest.approx(event, abs=0.01) for event in spread(105, 68)]
    check_events(SOCCER, converted, "match")


@pytest.mark.parametrize(
    ("events", "message"),
    [
        ([{"action": "Zuspiel"}], "the file has Zuspiel"),
        ([{"type": "pass", "time": 1}], "the first has: type, time"),
        ([{"action": "pass", "x": "31,5"}], "not '31,5'"),
        ([{"action": "pass", "player": "Ada", "receiver": "ada"}], "`Ada` and `ada`"),
    ],
)
def test_events_that_would_silently_match_nothing_are_refused(events, message):
    with pytest.raises(abduce.Error, match=message):
        check_events(SOCCER, events, "match")


def test_the_limits_on_size(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "LARGEST", 1 << 20)
    monkeypatch.setattr(sources, "MOST_EVENTS", 3)
    for name, text, message in [
        ("a.txt", " " * (2 << 20), "larger than"),
        ("a.txt.gz", " " * (1 << 19), "more than 200 times"),
        ("a.txt", "a. b. c. d.", "more than 3 events"),
        ("a.csv", "action\n" * 5, "more than 3 events"),
    ]:
        with pytest.raises(abduce.Error, match=message):
            read(tmp_path, name, text)
