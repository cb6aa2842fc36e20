"""How the process starts and ends: Ctrl-C, closed pipes, and running out of something."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from abduce import Error, files
from abduce.cli import main

GARDEN = str(Path(__file__).parent.parent / "examples/garden.tac")
posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and pipes")


def command(*args, before="", **streams):
    """The command in a process of its own, after some Python."""
    code = f"import os, signal, sys\n{before}\nfrom abduce.__main__ import run\nrun()"
    return subprocess.run(
        [sys.executable, "-c", code, *map(str, args)],
        **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | streams,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def ctrl_c_at(event, subject):
    test = f"event == {event!r} and {subject!r} in str(args[0])"
    return f"sys.addaudithook(lambda event, args: {test} and signal.raise_signal(signal.SIGINT))"


@posix
def test_a_small_query_imports_nothing_heavy():
    listing = "import atexit; atexit.register(lambda: print(*sys.modules))"
    modules = set(command("explain", GARDEN, "wet", before=listing).stdout.split())
    assert "abduce.cli.commands.queries" in modules
    assert not modules & {"clingo", "numpy", "kloppy", "abduce.cli.commands.scanning"}


@posix
def test_ctrl_c_is_quiet_during_the_first_imports():
    done = command("explain", GARDEN, "wet", before=ctrl_c_at("import", "abduce.errors"))
    assert (done.returncode, done.stdout, done.stderr) == (-signal.SIGINT, "", "")


@posix
def test_ctrl_c_while_writing_keeps_the_old_file(tmp_path):
    (target := tmp_path / "old.tacc").write_text("old")
    done = command("compile", GARDEN, "-o", target, before=ctrl_c_at("os.rename", "old.tacc"))
    assert (done.returncode, done.stderr) == (130, "")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@posix
@pytest.mark.parametrize("args", [["explain", GARDEN, "wet"], ["--version"]])
def test_a_closed_pipe_is_quiet(args):
    reader, writer = os.pipe()
    os.close(reader)
    done = command(*args, stdout=writer)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, "")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_gets_a_message():
    with Path("/dev/full").open("w") as full:
        done = command("explain", GARDEN, "wet", stdout=full)
    assert (done.returncode, done.stderr) == (2, "error: No space left on device\n")


@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on address space")
def test_a_small_file_is_read_in_little_memory():
    cap = "import resource; resource.setrlimit(resource.RLIMIT_AS, (1 << 29, 1 << 29))"
    assert command("explain", GARDEN, "wet", before=cap).returncode == 0


@posix
def test_a_pipe_gets_utf_8_in_any_locale(tmp_path):
    (kb := tmp_path / "kb.tac").write_text("0.5::'Zoë'. g :- 'Zoë'.", encoding="utf-8")
    ascii_only = os.environ | {"PYTHONIOENCODING": "ascii"}
    assert "Zoë" in command("show", kb, env=ascii_only, encoding="utf-8").stdout


@pytest.mark.parametrize(
    ("problem", "status", "said"), [(MemoryError, 3, "out of memory"), (RecursionError, 2, "deep")]
)
def test_running_out_gets_a_message(problem, status, said, monkeypatch, capsys):
    def fail(*_):
        raise problem

    monkeypatch.setattr(files, "read", fail)
    assert main(["explain", GARDEN, "wet"]) == status
    assert said in capsys.readouterr().err


@posix
def test_a_file_that_is_written_again_stays_private(tmp_path):
    (target := tmp_path / "found.csv").touch(0o600)
    with files.written(target) as draft:
        draft.write_text("new")
    assert (target.read_text(), target.stat().st_mode & 0o777) == ("new", 0o600)


def test_a_name_that_cannot_be_written_gets_a_message(tmp_path):
    with pytest.raises(Error, match="cannot write"), files.written(tmp_path / ("x" * 300)) as draft:
        draft.write_text("new")
