"""Small helpers for untrusted text."""

import difflib
import math
import os
import re
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import Any

from core import limits
from core.errors import InputError

_SURROGATE = re.compile("[\ud800-\udfff]")
# C0 and C1 controls except tab and newline, and the overrides that reorder text on screen.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def storable(text: str) -> str:
    """Replace lone surrogates, which neither SQLite nor UTF-8 can hold."""
    if _SURROGATE.search(text):
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text


def printable(text: str) -> str:
    """Text with nothing left in it that a terminal would obey."""
    return _CONTROL.sub("", storable(text))


def shorten(text: str, width: int) -> str:
    """One line of at most `width` characters."""
    line = " ".join(text[: width * 8].split())
    return line if len(line) <= width else line[: width - 1] + "…"


def estimate_tokens(text: str) -> int:
    """A tokenizer-free guess: four bytes a token."""
    return (len(text.encode("utf-8", "replace")) + 3) // 4


def suggest(name: str, known: Iterable[str]) -> str:
    """A hint for a name that was not found: the nearest known one, or else all of them."""
    names = sorted(known)
    if close := difflib.get_close_matches(name, names, n=1):
        return f"Did you mean '{close[0]}'?"
    return f"Choose from: {', '.join(names)}." if names else ""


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


def storable_json(value: Any, depth: int = 0) -> Any:
    """Parsed JSON with `storable` strings and finite numbers. Too deep a value is a `ValueError`."""
    if depth > limits.NESTING:
        raise ValueError(f"nested more than {limits.NESTING} deep")
    if isinstance(value, dict):
        return {storable(str(key)): storable_json(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list):
        return [storable_json(item, depth + 1) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    return storable(value) if isinstance(value, str) else value
