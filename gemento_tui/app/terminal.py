"""Closing down cleanly when the terminal has gone."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


class _Forgiving(io.FileIO):
    def write(self, data: Any, /) -> int:
        try:
            return super().write(data)
        except OSError:
            return len(data)


@contextmanager
def surviving_hangup() -> Iterator[None]:
    """Drop output that cannot be written.

    Textual paints to `sys.__stderr__` from a thread. One failed write would end that thread, and the app
    would then wait on its full queue for ever, holding its session and any server that it started.
    """
    original = sys.__stderr__
    if original is None or sys.platform == "win32":
        yield
        return
    raw = _Forgiving(original.fileno(), "w", closefd=False)
    vars(sys)["__stderr__"] = io.TextIOWrapper(io.BufferedWriter(raw), original.encoding, original.errors)
    try:
        yield
    finally:
        vars(sys)["__stderr__"] = original
