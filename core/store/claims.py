"""Claims, so that two processes never advance one session or batch. A claim dies with its process."""

import functools
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from core.basics.errors import BusyError, StoreError
from core.store.database import beside

_SWEEP = "sweep"
_SWEEP_SECONDS = 10


@contextmanager
def claim(database: Path, kind: str, key: str) -> Iterator[None]:
    """Hold the operating system's lock for a `session` or `batch`, or raise `BusyError` at once."""
    from filelock import Timeout

    path = _folder(database) / f"{kind}-{key}"
    with ExitStack() as held:
        try:
            path.parent.mkdir(mode=0o700, exist_ok=True)
            _sweep_once(path.parent)
            try:
                held.enter_context(_locked(path))
            except Timeout:  # The holder may be only another process's sweep.
                with _locked(path.with_name(_SWEEP), _SWEEP_SECONDS):
                    held.enter_context(_locked(path))
        except Timeout:
            raise BusyError(
                f"The {kind} {key} is already running elsewhere.", "Pause it there, or wait for it to end."
            ) from None
        except OSError as error:
            raise StoreError(
                f"Cannot write beside {database}: {error.strerror}.",
                "Free some space or allow writing there.",
            ) from error
        yield


def claimed(database: Path, kind: str) -> set[str]:
    """The keys that some process is running now."""
    folder, prefix = _folder(database), f"{kind}-"
    if any(folder.glob(f"{prefix}*")):
        _sweep(folder)
    return {path.name.removeprefix(prefix) for path in folder.glob(f"{prefix}*")}


def _folder(database: Path) -> Path:
    return beside(database, ".claims")


@contextmanager
def _locked(path: Path, wait: float = 0) -> Iterator[None]:
    """The file lasts as long as the lock."""
    from filelock import FileLock

    with FileLock(path, timeout=wait, mode=0o600, thread_local=False):
        try:
            yield
        finally:
            # While it is still locked: filelock refuses a lock that it wins on a file that is gone.
            # Windows cannot remove an open file, and there filelock removes it on release.
            with suppress(OSError):
                path.unlink()


def _sweep(folder: Path) -> None:
    """Remove the files that killed processes left."""
    with suppress(OSError), _locked(folder / _SWEEP):  # filelock's Timeout is an OSError.
        for path in folder.glob("*-*"):
            with suppress(OSError), _locked(path):
                pass


_sweep_once = functools.cache(_sweep)
