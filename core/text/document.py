"""A named text that comes with a task."""

from core.basics.frozen import Frozen


class SourceFile(Frozen):
    """A table that is read where it lies, since it is big or is not text."""

    path: str
    sha256: str
    encoding: str | None = None


class Document(Frozen):
    name: str
    text: str
    file: SourceFile | None = None
    """Where there is one, `text` may be only its opening."""
