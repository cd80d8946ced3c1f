"""A standard output that is closed or full is an error of one line, whichever library writes to it."""

import io
import sys
from typing import Any

from core.basics.errors import GementoError


class _Guarded(io.FileIO):
    _failed = False

    def write(self, data: Any, /) -> int:
        if self._failed:
            return len(data)  # It has been reported, and Python flushes once more as it exits.
        try:
            return super().write(data)
        except OSError as error:
            self._failed = True
            raise GementoError(f"Cannot write to standard output: {error.strerror}.") from error


def guard_stdout() -> None:
    if sys.stdout is None:
        raise GementoError("Cannot write to standard output: it is closed.")
    # Windows gives redirected output its legacy code page, in which we could not read it again.
    if isinstance(sys.stderr, io.TextIOWrapper) and not sys.stderr.isatty():
        sys.stderr.reconfigure(encoding="utf-8", errors="backslashreplace")
    if not sys.stdout.isatty():
        raw = _Guarded(sys.stdout.fileno(), "w", closefd=False)
        sys.stdout = io.TextIOWrapper(
            io.BufferedWriter(raw), "utf-8", "backslashreplace", line_buffering=True
        )
