"""Compiled files. One holds a knowledge base's text, its ground theory, primes and diagrams.

After a line with the format's version and a checksum come a line of JSON, and then the diagrams'
nodes as 32-bit integers. Nothing in it is run. Tactics and `asp` blocks are parsed and checked
again from the text, so a compiled file can do nothing that a source could not.
"""

from __future__ import annotations

import json
import re
import zlib
from pathlib import Path

from abduce import files
from abduce.compiled.coding import Decoder, Encoder
from abduce.compiled.origin import Origin, changed, library
from abduce.errors import Error, Source
from abduce.language.syntax import Library
from abduce.logic.compilation import Stored
from abduce.logic.rules import Program

__all__ = ["Origin", "read", "write"]

VERSION = 1  # Raise it with any change to the layout, or to the symbols that grounding makes.

_HEADING = re.compile(rb"abduce compiled (\d{1,9}) (.*)\n")
_AGAIN = "make it again with `abduce compile`"


def write(path: Path, origin: Origin, program: Program, stored: Stored) -> None:
    encoder = Encoder(list(origin.sources.values()))
    contents = origin.described(path.resolve().parent, program) | {"stored": encoder.stored(stored)}
    body = json.dumps(contents, separators=(",", ":")).encode() + b"\n" + encoder.tail
    with files.written(path) as draft:
        draft.write_bytes(b"abduce compiled %d %08x\n" % (VERSION, zlib.crc32(body)) + body)


def read(path: Path) -> tuple[Library, Stored]:
    try:
        data = path.read_bytes()
    except OSError as problem:
        raise Error(f"cannot read {path}: {problem.strerror}") from None
    if not (heading := _HEADING.match(data)):
        raise Error(f"{path} is damaged, or is not a compiled knowledge base", hint=_AGAIN)
    if (version := int(heading[1])) != VERSION:
        age = "a newer" if version > VERSION else "an older"
        message = (
            f"{path} is from {age} abduce: its format is {version}, and this one's is {VERSION}"
        )
        raise Error(message, hint=_AGAIN)
    damaged = Error(f"{path} is damaged: it has changed since it was written", hint=_AGAIN)
    if heading[2] != b"%08x" % zlib.crc32(memoryview(data)[heading.end() :]):
        raise damaged
    try:
        end = data.index(b"\n", heading.end())
        contents = json.loads(data[heading.end() : end])
        if change := changed(contents, path.resolve().parent):
            raise Error(f"{path} is stale: {change} since it was compiled", hint=_AGAIN)
        sources = [Source(entry["name"], entry["text"]) for entry in contents["files"]]
        stored = Decoder(sources, memoryview(data)[end + 1 :]).stored(contents["stored"])
        return library(sources, contents), stored
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
        raise damaged from None
