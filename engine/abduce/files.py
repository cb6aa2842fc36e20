"""Reading users' files, and finding the bundled ones."""

import zlib
from pathlib import Path

from abduce.errors import Error, Source, Span

LARGEST = 1 << 30  # characters, after decompression

_package = Path(__file__).parent
DATA = _package / "_data" if (_package / "_data").is_dir() else _package.parent.parent


def read(path: Path, cited_at: Span | None = None) -> Source:
    """A UTF-8 text file, gzipped if its name ends in .gz."""
    import gzip

    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig") as file:
            text = file.read(LARGEST + 1)
    except UnicodeDecodeError:
        raise Error(f"{path} is not UTF-8 text", cited_at, "save it again as UTF-8") from None
    except (OSError, EOFError, ValueError, zlib.error) as problem:
        cause = getattr(problem, "strerror", None) or problem
        raise Error(f"cannot read {path}: {cause}", cited_at) from None
    if len(text) > LARGEST:
        raise Error(f"{path} holds more than {LARGEST:,} characters", cited_at, "split the file")
    return Source(str(path), text)
