"""The command that teaches a shell the others."""

from __future__ import annotations

from argparse import Namespace

from abduce.cli import parser
from abduce.cli.options import Commands
from abduce.cli.output import ANSWERED

_PATHS = {"KB", "MODEL", "FILE", "PATH", "EVENTS", "LABELLED", "CSV", "DOMAIN", "[PROBLEM]"}


def declare(commands: Commands) -> None:
    sub = commands.add(completion, "bash", kb=False)
    sub.add_argument("shell", choices=("bash", "zsh", "fish"), help="the shell to write it for")


def completion(options: Namespace) -> int:
    """Print the script that lets a shell complete commands, options and files."""
    import shtab

    whole = parser()
    for sub in whole.get_default("commands").values():
        for action in sub._actions:
            if action.metavar in _PATHS:
                action.complete = shtab.FILE
    print(shtab.complete(whole, options.shell))  # `say` would escape its tabs.
    return ANSWERED
