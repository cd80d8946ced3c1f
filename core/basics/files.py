"""Reading and writing the user's files, with errors that name the file and the cause."""

import os
import tomllib
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import Any

from core.basics import limits
from core.basics.errors import InputError


def at_home(path: str | os.PathLike[str]) -> Path:
    """The path with its `~` expanded. Unlike `Path.expanduser`, an unknown `~name` is no error."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def read_bytes(path: Path, limit: int) -> bytes:
    """A file's content, or an error that names the file and the cause."""
    try:
        with path.open("rb") as file:
            # In pieces, since one read would set aside room for the whole limit.
            data = b"".join(islice(iter(lambda: file.read(limits.MB), b""), limit // limits.MB + 1))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from error
    if len(data) > limit:
        raise InputError(
            f"{path} is larger than the limit of {limit:,} bytes.", "Split it into smaller files."
        )
    return data


def write_text(path: Path, text: str) -> None:
    try:
        path.write_text(text, encoding="utf-8", newline="")
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error


def read_toml(path: Path) -> dict[str, Any]:
    """A recipe, experiment or config file."""
    try:
        return tomllib.loads(read_bytes(path, limits.RECIPE_BYTES).decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}.", "Mend it and save it as UTF-8.") from error


def check_targets(targets: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Refuse an export that would replace its own source, the database or another export."""
    taken = {os.path.realpath(path) for path in inputs}
    for path in targets:
        if os.path.realpath(path) in taken:
            raise InputError(
                f"{path} is already in use, as a source or for another export.", "Export to another file."
            )
        taken.add(os.path.realpath(path))
