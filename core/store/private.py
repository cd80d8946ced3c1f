"""Files that are for their user alone."""

import os
import stat
from contextlib import suppress
from pathlib import Path

_OTHERS = stat.S_IRWXG | stat.S_IRWXO


def create_private(path: Path) -> None:
    """Make the file if it is missing, so that there is no moment at which others could open it."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with suppress(OSError):  # It is there, or whoever opens it will say why it cannot be.
        os.close(os.open(os.path.realpath(path), os.O_CREAT | os.O_EXCL, 0o600))


def keep_private(*paths: Path) -> None:
    """Take away the rights of others, where the file is there and is ours to change."""
    for path in paths:
        with suppress(OSError):
            if (mode := path.stat().st_mode) & _OTHERS and (stat.S_ISREG(mode) or stat.S_ISDIR(mode)):
                path.chmod(stat.S_IMODE(mode) & ~_OTHERS)
