"""A session: a run of the engine with its stored history."""

from core.session.session import Session

__all__ = ["Session"]
