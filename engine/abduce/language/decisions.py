"""Responses, questions, intentions and dialogs, as their blocks declare them."""

from abduce.errors import Error
from abduce.language.syntax import Library


def check_decisions(library: Library) -> None:
    for block in library.blocks:
        if block.kind != "adjust":
            raise Error(f"`{block.kind}` is not supported", block.span)
