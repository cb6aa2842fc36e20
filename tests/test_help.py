"""Finding one's way round the commands: help, examples and completion."""

import io
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from abduce.cli import commands, main, parser

ROOT = Path(__file__).parent.parent
COMMANDS = parser().get_default("commands")
QUICKLY = {name: ["--method", "qmdp"] for name in ("solve", "simulate", "chat")}
QUICKLY["simulate"] += ["--runs", "5"]
PARSED_ONLY = {"lsp", "fit", "score"}  # They need an editor, or matches of the user's own.


def test_each_command_is_listed_with_its_module():
    modules = {path.stem for path in Path(commands.__file__).parent.glob("[a-z]*.py")}
    homes = {n: sub.get_default("run").__module__.split(".")[-1] for n, sub in COMMANDS.items()}
    assert (homes, modules) == (commands.HOMES, set(homes.values()))
    index = (ROOT / "docs/command-line.md").read_text(encoding="utf-8")
    assert [name for name in COMMANDS if f"`{name}" not in index] == []


@pytest.mark.parametrize("name", COMMANDS)
def test_the_example_in_the_help_works(name, tmp_path, monkeypatch):
    (example,) = (n for n in COMMANDS[name].format_help().splitlines() if n.startswith("  abduce "))
    words = shlex.split(example)[1:]
    assert parser(name).parse_args(words).run is COMMANDS[name].get_default("run")
    if name not in PARSED_ONLY and (name != "diagram" or shutil.which("dot")):
        shutil.copytree(ROOT / "examples", tmp_path / "examples")
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(sys, "stdin", io.StringIO("hello\n"))
        assert main(words + QUICKLY.get(name, [])) == 0


@pytest.mark.parametrize(
    ("args", "said"), [([], "  next-check "), (["-h"], "  scan "), (["--version"], "abduce 0.")]
)
def test_help_and_version(args, said, capsys):
    with pytest.raises(SystemExit, match="0"):
        main(args)
    assert said in capsys.readouterr().out


def test_a_misspelt_command_gets_a_suggestion(capsys):
    assert main(["recognise", "soccer"]) == 2
    assert "did you mean `recognize`" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("shell", "script", "offered"),
    [
        (
            "bash",
            "COMP_WORDS=(abduce scan soccer examples/att); COMP_CWORD=3; _shtab_abduce;"
            "echo ${COMPREPLY[@]}",
            "examples/attack.csv",
        ),
        ("fish", "complete -C 'abduce explain kb --ra'", "--rank"),
        ("zsh", "echo $_comps[abduce] $_shtab_abduce_scan_options", "--min-belief"),
    ],
)
def test_a_shell_completes(shell, script, offered, capsys, tmp_path):
    if not shutil.which(shell):
        pytest.skip(f"needs {shell}")
    assert main(["completion", shell]) == 0
    (tmp_path / "script").write_text(capsys.readouterr().out, encoding="utf-8")
    start = "autoload -Uz compinit; compinit -u -D;" * (shell == "zsh")
    command = [shell, "-c", f"{start} source ~/script; {script}"]
    home = os.environ | {"HOME": str(tmp_path)}
    done = subprocess.run(command, cwd=ROOT, env=home, capture_output=True, text=True)
    assert offered in done.stdout
