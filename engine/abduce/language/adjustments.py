"""`adjust` blocks: numbers that overlay those of a knowledge base."""

from abduce.errors import Error
from abduce.language.syntax import Library


def adjust(library: Library) -> None:
    for block in library.blocks:
        if block.kind == "adjust":
            raise Error("`adjust` is not supported", block.span)
