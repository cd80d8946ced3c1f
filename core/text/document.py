"""A named text that comes with a task."""

from core.basics.frozen import Frozen


class Document(Frozen):
    name: str
    text: str
