"""The process's limit on open files."""

import sys
from contextlib import suppress


def allow_open_files(count: int) -> None:
    """Each run holds a claim and a connection, and macOS allows a process only 256 files unless asked."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < count:
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (count if hard < 0 else min(count, hard), hard))
