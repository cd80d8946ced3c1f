"""Constraints that a task states and Python can check."""

from core.frozen import Frozen


class Rule(Frozen):
    kind: str
