"""Small helpers for untrusted text."""

import difflib
import functools
import math
import re
from collections.abc import Iterable
from typing import Any

from core.basics import limits

_SURROGATE = re.compile("[\ud800-\udfff]")
# C0 and C1 controls except tab and newline, and the overrides that reorder text on screen.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
QUESTION_MARKS = "?？؟"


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


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def estimate_tokens(text: str) -> int:
    """A tokenizer-free guess: four bytes a token."""
    return (len(text.encode("utf-8", "replace")) + 3) // 4


@functools.lru_cache(maxsize=256)
def most_tokens(text: str) -> int:
    """A guess that errs high, for a text that must fit: each digit and sign may be a token of its own."""
    return max(estimate_tokens(text), len(re.findall(r"[a-zA-Z]{1,8}|[^ ]", text)))


def suggest(name: str, known: Iterable[str]) -> str:
    """A hint for a name that was not found: the nearest known one, or else all of them."""
    names = sorted(known)
    if close := difflib.get_close_matches(name, names, n=1):
        return f"Did you mean '{close[0]}'?"
    return f"Choose from: {', '.join(names)}." if names else ""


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


def asks(text: str) -> bool:
    return any(mark in text for mark in QUESTION_MARKS)
