"""Tables that stay where they lie. A session keeps their path, their hash and their opening."""

import gzip
import hashlib
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import IO

from core.basics import limits
from core.basics.decoding import encoding_of
from core.basics.errors import InputError
from core.tables.reading import GZIP
from core.text.document import SourceFile
from tools.tables.kinds import OPENING

COPIED_BYTES = 16 * limits.MB
"""A table or log up to this size is stored with its session."""
TABLE_BYTES = 50_000 * limits.MB


@contextmanager
def opened(path: Path) -> Iterator[IO[bytes] | gzip.GzipFile]:
    """The file's content, gzipped or not."""
    try:
        with path.open("rb") as file:
            yield gzip.GzipFile(fileobj=file) if file.peek(3).startswith(GZIP) else file
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from None


def opening_encoding(data: bytes, name: str) -> str:
    """The encoding of a log or of a big file, whose opening may hold litter and end anywhere."""
    opening = data[:OPENING]
    if 4 * opening.count(0) < len(opening):  # In UTF-16, NUL bytes are no litter.
        opening = opening.replace(b"\0", b"").rpartition(b"\n")[0]
        # One stray byte would have a whole UTF-8 log taken for another encoding.
        text = opening.decode(errors="replace")
        if text.count("\ufffd") <= max(2, len(opening) - len(text)):
            return "utf-8"
    return encoding_of(opening, name)


def pieces(file: SourceFile, errors: str = "strict") -> Iterator[str]:
    """Its text, in runs of whole lines that end in `\\n`."""
    size = 0
    try:
        with opened(Path(file.path)) as data:
            text = io.TextIOWrapper(data, file.encoding, errors)
            while piece := text.read(limits.MB) + text.readline(limits.MB):
                if (size := size + len(piece)) > TABLE_BYTES:
                    raise InputError(f"{file.path} unpacks to more than the limit of {TABLE_BYTES:,} bytes.")
                yield piece.replace("\ufeff", "")
    except UnicodeError as error:
        cause = f"{file.path} is not text in {file.encoding}: {error}."
        raise InputError(cause, "Name its encoding with --encoding, such as cp1252.") from None


def source_file(path: Path, encoding: str | None = None) -> SourceFile:
    return SourceFile(path=str(path.resolve()), sha256=_hash(path.resolve()), encoding=encoding)


def check_unchanged(file: SourceFile) -> None:
    if _hash(Path(file.path)) != file.sha256:
        raise InputError(f"{file.path} has changed since this session began.", "Start a new session on it.")


def _hash(path: Path) -> str:
    try:
        status = path.stat()
        if not path.is_file() or status.st_size > TABLE_BYTES:
            raise InputError(f"{path} is not a file of at most {TABLE_BYTES:,} bytes.")
        return _digest(path, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.", "A session reads it in place.") from None


@lru_cache(1_000)
def _digest(path: Path, *_status: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
