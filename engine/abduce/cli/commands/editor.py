"""The command that editors start."""

from __future__ import annotations

from argparse import Namespace

from abduce.cli.options import Commands
from abduce.cli.output import ANSWERED
from abduce.errors import needs


def declare(commands: Commands) -> None:
    sub = commands.add(lsp, "", kb=False)
    sub.add_argument("--stdio", action="store_true", help="the only way; some editors ask for it")


def lsp(_: Namespace) -> int:
    """Serve an editor by the language server protocol, on standard input and output."""
    import gc

    with needs("editor"):
        from abduce.editor.server import server

    gc.set_threshold(5_000)  # Many short pauses suit typing better than a few long ones.
    server.start_io()
    return ANSWERED
