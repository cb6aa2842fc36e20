"""Reading users' files, and finding the bundled ones."""

import io
import os
import signal
import threading
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from abduce.errors import Error, Source, Span

LARGEST = 1 << 30  # bytes, after decompression
SWELLING = 200  # times that a large file may grow in decompression; real ones stay under 100
HEAD = 1 << 16  # characters that tell a format
_PART = 1 << 20  # characters

_package = Path(__file__).parent
DATA = _package / "_data" if (_package / "_data").is_dir() else _package.parent.parent


def read(path: Path, cited_at: Span | None = None) -> Source:
    """A UTF-8 text file, gzipped if its name ends in .gz."""
    with _opened(path, cited_at) as file:
        size = path.stat().st_size  # 0 for a pipe
        most = min(LARGEST, max(SWELLING * size, LARGEST >> 4))
        # Seeking unpacks a file without keeping it.
        length = file.seek(most + 1) if size and _gzipped(path) else size
        if length > LARGEST:
            raise Error(f"{path} is larger than {LARGEST:,} bytes", cited_at, "split the file")
        if length > most:
            message = f"{path} unpacks to more than {SWELLING} times its size"
            raise Error(message, cited_at, "if you trust it, unpack it first")
        if size:
            file.seek(0)
        return read_stream(file, str(path), cited_at)


def head(path: Path) -> str:
    """How a file begins, which is enough to tell its format."""
    with _opened(path, None) as file:
        return file.read(HEAD).decode("utf-8-sig", "replace")


def _gzipped(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


@contextmanager
def _opened(path: Path, cited_at: Span | None) -> Iterator[io.BufferedIOBase]:
    import gzip

    try:
        with gzip.open(path) if _gzipped(path) else path.open("rb") as file:
            yield file
    except (OSError, EOFError, ValueError, zlib.error) as problem:
        cause = getattr(problem, "strerror", None) or problem
        raise Error(f"cannot read {path}: {cause}", cited_at) from None


def read_stream(
    stream: IO[bytes] | io.BufferedIOBase, name: str, cited_at: Span | None = None
) -> Source:
    parts: list[str] = []
    try:
        with io.TextIOWrapper(stream, encoding="utf-8-sig") as file:  # type: ignore[type-var]
            while part := file.read(_PART):  # One large read would reserve all that it asks for.
                if len(parts) * _PART + len(part) > LARGEST:
                    message = f"{name} holds more than {LARGEST:,} characters"
                    raise Error(message, cited_at, "split the file")
                parts.append(part)
    except UnicodeDecodeError:
        raise Error(f"{name} is not UTF-8 text", cited_at, "save it again as UTF-8") from None
    return Source(name, "".join(parts))


@contextmanager
def unwinding() -> Iterator[None]:
    """Around work that must clean up: a Ctrl-C that would kill the process raises instead."""
    main = threading.current_thread() is threading.main_thread()
    if kills := main and signal.getsignal(signal.SIGINT) is signal.SIG_DFL:
        signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        yield
    finally:
        if kills:
            signal.signal(signal.SIGINT, signal.SIG_DFL)


@contextmanager
def written(path: str | os.PathLike[str]) -> Iterator[Path]:
    """A place to write to, which takes the file's name and permissions only once it is whole."""
    target = Path(path)
    try:
        if target.exists() and not target.is_file():  # such as a pipe, or /dev/stdout
            yield target
            return
        target = target.resolve()
        draft = target.with_name(f".{os.getpid()}.{target.name}")
        with unwinding():
            try:
                yield draft
                if target.exists():
                    draft.chmod(target.stat().st_mode)
                draft.replace(target)
            finally:
                if os.path.lexists(draft):
                    draft.unlink()
    except BrokenPipeError:
        raise
    except OSError as problem:
        raise Error(f"cannot write {path}: {problem.strerror or problem}") from None
