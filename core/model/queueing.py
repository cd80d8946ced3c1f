"""Our calls in flight on one server, to tell a call that waits its turn from a server that has died.

Servers queue in silence. But one that answers any call is alive, and a turn comes only when a call ends.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from core.model.draft import Draft

_TOGETHER_SECONDS = 0.1
"""Calls that end closer together than this were served side by side."""


@dataclass(eq=False)
class Place:
    """One call in flight."""

    draft: Draft
    patience: float = 0
    """Seconds of silence that the server's work on this call would explain."""
    loaded: bool = False
    """The model had to load for it."""
    paused: float = 0
    """Seconds after its first token in which only other calls were served."""
    queued: float = 0
    """All its seconds in the queue. Set when it ends."""
    turns: list[tuple[float, int]] = field(default_factory=list)
    """When another call ended while this one had no token yet, with how many were then in flight."""


class Queue:
    def __init__(self) -> None:
        self.served_at = 0.0
        """When the server last showed work on any call."""
        self._places: list[Place] = []
        self._writing: set[Place] = set()
        self._width = 1
        """The most calls that the server has been seen to serve at once."""
        self._last_end = self._first_of_ends = 0.0
        self._ends_together = 0

    @contextmanager
    def join(self, draft: Draft) -> Iterator[Place]:
        self._places.append(place := Place(draft))
        try:
            yield place
        finally:
            if draft.first_token or draft.finish:
                self._ended(place)
            self._places.remove(place)
            self._writing.discard(place)

    def heard(self, place: Place) -> None:
        """Note a line of the call's stream."""
        draft = place.draft
        if not draft.first_token:
            return
        self.served_at = max(self.served_at, draft.last_token)
        if draft.finish:
            self._writing.discard(place)
        # Not at its first token, which may be read before the last lines of the call ahead of it.
        elif draft.last_token - draft.first_token > _TOGETHER_SECONDS:
            self._writing.add(place)
            self._width = max(self._width, len(self._writing))

    def is_first(self, place: Place) -> bool:
        return self._places[0] is place

    def is_behind(self, place: Place) -> bool:
        return bool(self._writing) and self._places.index(place) >= self._width

    def overdue(self, place: Place) -> float:
        """Seconds of silence, once work on none of the calls in flight can explain them. Otherwise 0."""
        quiet = time.monotonic() - max(place.draft.last_token, self.served_at)
        return quiet if quiet > place.patience and all(quiet > one.patience for one in self._places) else 0

    def _ended(self, place: Place) -> None:
        now = time.monotonic()
        if now - self._last_end > _TOGETHER_SECONDS:
            self._first_of_ends, self._ends_together = now, 0
        self._ends_together += 1
        self._width, self._last_end = max(self._width, self._ends_together), now
        if place.draft.finish:
            self.served_at = now
        for other in self._places:
            first = other.draft.first_token or now
            if other is not place and now - first < _TOGETHER_SECONDS:
                other.turns.append((first, len(self._places)))
        place.queued = self._queued(place, now)

    def _queued(self, place: Place, now: float) -> float:
        draft = place.draft
        if worked := draft.timings.get("read_seconds", 0) + draft.timings.get("write_seconds", 0):
            # The server's own clock also shows the wait behind other programs' calls.
            waited = (draft.first_token or now) - draft.began + place.paused
            return min(waited, max(0, now - draft.began - worked))
        turns = (at for at, crowd in place.turns if crowd > self._width and at < self._first_of_ends)
        return max(turns, default=draft.began) - draft.began + place.paused
