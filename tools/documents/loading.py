"""Finding the files that `--doc` names."""

import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from core.basics import limits
from core.basics.errors import InputError
from core.basics.files import at_home, note_read
from core.text.document import Document
from core.text.strings import storable
from tools.documents.formats import text_of
from tools.tables.files import COPIED_BYTES, opened, opening_encoding, source_file
from tools.tables.kinds import OPENING, binary_kind, text_kind
from tools.tables.logs import cleaned

Warn = Callable[[str], None]
_UNSEEN = b"\0\xef\xbb\xbf\xff\xfe"
_SHOWN_WORKBOOK = 2 * limits.MB
"""A smaller one is also read as prose."""


def load_documents(
    paths: Sequence[Path], warn: Warn = lambda message: None, encoding: str | None = None
) -> tuple[Document, ...]:
    """Read files and folders. A named file must be readable; in a folder, one that is not gets a warning."""
    documents: dict[Path, Document] = {}
    size = 0
    for given in paths:
        for path, document in _read(at_home(given), warn, encoding):
            if path.resolve() in documents:
                continue
            size += len(document.text)
            if size > limits.CORPUS_CHARS:
                cause = f"The documents hold more than the limit of {limits.CORPUS_CHARS:,} characters."
                raise InputError(cause, "Name fewer files.")
            documents[path.resolve()] = document
    return tuple(documents.values())


def _read(path: Path, warn: Warn, encoding: str | None) -> Iterator[tuple[Path, Document]]:
    if not os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises for a forbidden or overlong path)
        yield path, _document(path, warn, encoding)
        return
    found = False
    for file in _walk(path, warn):
        try:
            yield file, _document(file, warn, encoding)
            found = True
        except InputError as error:
            warn(f"Skipped: {error.cause}")
    if not found:
        raise InputError(
            f"{path} holds no readable document.", "Use text, tables, HTML, PDF or Office files."
        )


def _document(path: Path, warn: Warn, encoding: str | None) -> Document:
    """A table that is big, or is not text, stays where it is."""
    name, inner = storable(str(path)), path.with_suffix("") if path.suffix.lower() == ".gz" else path
    with opened(path) as file:
        data = file.read(COPIED_BYTES + OPENING)
        big = len(data) > COPIED_BYTES and path.is_file()
        # Rotation can leave any amount of NUL bytes at the start of a log.
        while big and text_kind(name, "") == "log" and data and not data[:OPENING].strip(b"\0"):
            data = data.lstrip(b"\0") + file.read(OPENING)
        binary = binary_kind(name, data)
        # Only the shape of the lines matters yet, which any encoding shows.
        kind = binary or text_kind(name, data.lstrip(_UNSEEN)[:OPENING].decode("latin-1"))
        data += b"" if kind and big else file.read(limits.DOCUMENT_BYTES)
    if len(data) > limits.DOCUMENT_BYTES:
        cause = f"{path} is larger than the limit of {limits.DOCUMENT_BYTES:,} bytes."
        raise InputError(cause, "Split it into smaller files.")
    note_read(path)
    if binary:
        shown = inner.suffix.lower() == ".xlsx" and len(data) < _SHOWN_WORKBOOK
        text = text_of(data, inner, warn, encoding) if shown else "[A table that only SQL can read.]"
        return Document(name=name, text=storable(text), file=source_file(path))
    if kind != "log" and not (kind and big):
        return Document(name=name, text=storable(text_of(data, inner, warn, encoding)))
    data = data.lstrip(b"\0")[: OPENING if big else None]
    encoding = encoding or opening_encoding(data, name)
    try:  # A program that writes a log passes on whatever bytes it was sent.
        text = text_of(cleaned(data.decode(encoding, "replace")).encode(), inner, warn, "utf-8")
    except LookupError:
        raise InputError(f"There is no text encoding {encoding!r}.", "Try utf-8 or cp1252.") from None
    if "\ufffd" in text[:-1]:
        warn(f"{path} has bytes that are not {encoding}, which are read as \ufffd. --encoding names another.")
    if not big:
        return Document(name=name, text=storable(text))
    warn(f"{path} is big, so it stays where it is. SQL reads all of it, and other tools its opening.")
    text = text[: text.rfind("\n") + 1 or None]
    return Document(name=name, text=storable(text), file=source_file(path, encoding))


def _walk(folder: Path, warn: Warn) -> Iterator[Path]:
    """The files below a folder, in an order that does not depend on the file system."""
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError as error:
        warn(f"Skipped: cannot list {folder}: {error.strerror}.")
        return
    for entry in entries:
        path = folder / entry.name
        if entry.name.startswith("."):
            warn(f"Skipped: {path} is hidden. Name it to include it.")
        elif entry.is_dir(follow_symlinks=False):
            yield from _walk(path, warn)
        elif os.path.isfile(path):  # noqa: PTH113 (as above)
            yield path
        else:
            warn(f"Skipped: {path} is a link to a folder, a broken link or a special file.")
