"""Reading and writing the user's files, with errors that name the file and the cause."""

import errno
import io
import os
import shutil
import tomllib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from itertools import islice
from pathlib import Path
from typing import Any

from core.basics import limits
from core.basics.errors import InputError

_noted: ContextVar[set[Path]] = ContextVar("noted")


def at_home(path: str | os.PathLike[str]) -> Path:
    """The path with its `~` expanded. Unlike `Path.expanduser`, an unknown `~name` is no error."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


@contextmanager
def noting_reads(paths: set[Path]) -> Iterator[None]:
    """Add to `paths` each file that is read in the block, such as the recipe that another extends."""
    token = _noted.set(paths)
    try:
        yield
    finally:
        _noted.reset(token)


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
    note_read(path)
    return data


def note_read(path: Path) -> None:
    _noted.get(set()).add(path.resolve())


def check_unpacked(data: bytes) -> None:
    """Office files are ZIP archives, and a small one can hold a great deal. Raises ValueError."""
    import zipfile

    with suppress(zipfile.BadZipFile, NotImplementedError), zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > limits.UNPACKED_BYTES:
            raise ValueError(f"it unpacks to more than the limit of {limits.UNPACKED_BYTES:,} bytes")


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode())


def write_bytes(path: Path, data: bytes) -> None:
    """Write the whole file, or leave what was there."""
    try:
        if path.exists() and (not path.is_file() or path.parent in (Path("/dev"), Path("/dev/fd"))):
            path.write_bytes(data)  # A pipe or a device cannot be replaced.
        else:
            _replace(Path(os.path.realpath(path)), data)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error


def _replace(path: Path, data: bytes) -> None:
    if path.exists() and not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    draft = path.with_name(f".gemento-{os.urandom(6).hex()}.part")
    try:
        with draft.open("xb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        with suppress(OSError):
            draft.unlink()


def read_toml(path: Path) -> dict[str, Any]:
    """A recipe, experiment or config file."""
    try:
        return tomllib.loads(read_bytes(path, limits.RECIPE_BYTES).decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}.", "Mend it and save it as UTF-8.") from error


def check_targets(targets: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Refuse an output that would replace an input or another output, under any name or link."""
    taken = set(map(_identity, inputs))
    for path in targets:
        if _identity(path) in taken:
            raise InputError(
                f"{path} is already in use, as an input or for another export.", "Export to another file."
            )
        taken.add(_identity(path))


def _identity(path: Path) -> object:
    """The same for hard links, and for names that differ in case where the file system ignores it."""
    with suppress(OSError):
        if (status := path.stat()).st_ino:
            return status.st_dev, status.st_ino
    return os.path.realpath(path)
