"""Finding the files that `--doc` names."""

import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from core.basics import limits
from core.basics.errors import InputError
from core.basics.files import at_home
from core.text.document import Document
from core.text.strings import storable
from tools.documents.formats import read_text

Warn = Callable[[str], None]


def load_documents(
    paths: Sequence[Path], warn: Warn = lambda message: None, encoding: str | None = None
) -> tuple[Document, ...]:
    """Read files and folders. A named file must be readable; in a folder, one that is not gets a warning."""
    documents: dict[Path, Document] = {}
    size = 0
    for given in paths:
        for path, text in _read(at_home(given), warn, encoding):
            if path.resolve() in documents:
                continue
            size += len(text)
            if size > limits.CORPUS_CHARS:
                raise InputError(
                    f"The documents hold more than the limit of {limits.CORPUS_CHARS:,} characters.",
                    "Name fewer files.",
                )
            documents[path.resolve()] = Document(name=storable(str(path)), text=storable(text))
    return tuple(documents.values())


def _read(path: Path, warn: Warn, encoding: str | None) -> Iterator[tuple[Path, str]]:
    if not os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises for a forbidden or overlong path)
        yield path, read_text(path, warn, encoding)
        return
    found = False
    for file in _walk(path, warn):
        try:
            yield file, read_text(file, warn, encoding)
            found = True
        except InputError as error:
            warn(f"Skipped: {error.cause}")
    if not found:
        raise InputError(
            f"{path} holds no readable document.", "Use text, Markdown, HTML, PDF or Word files."
        )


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
