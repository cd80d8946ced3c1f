"""Claims, so that two processes never advance one session or batch. A claim dies with its process."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from core.basics.errors import BusyError, StoreError


@contextmanager
def claim(database: Path, kind: str, key: str) -> Iterator[None]:
    """Hold the operating system's lock for a `session` or `batch`, or raise `BusyError` at once."""
    from filelock import FileLock, Timeout

    real = database.resolve()
    lock = FileLock(
        real.with_name(f"{real.name}.claims") / f"{kind}-{key}", blocking=False, thread_local=False
    )
    try:
        lock.acquire()
    except Timeout:
        raise BusyError(
            f"The {kind} {key} is already running elsewhere.", "Pause it there, or wait for it to end."
        ) from None
    except OSError as error:
        raise StoreError(
            f"Cannot write beside {database}: {error.strerror}.", "Free some space or allow writing there."
        ) from error
    try:
        yield
    finally:
        lock.release()
