"""Events of runs that are driven elsewhere in this process, such as a batch's trials, by session id."""

from collections.abc import Callable

from core.events.kinds import Emit, Event


class Feeds:
    def __init__(self) -> None:
        self._listeners: dict[str, Emit] = {}

    def publish(self, session: str, event: Event) -> None:
        """Call on the event loop's thread. It costs nothing when nobody is watching."""
        if listener := self._listeners.get(session):
            listener(event)

    def subscribe(self, session: str, listener: Emit) -> Callable[[], object]:
        """Listen to a session, which has one lab screen at most. Call the result to stop."""
        self._listeners[session] = listener

        def stop() -> None:
            if self._listeners.get(session) == listener:
                del self._listeners[session]

        return stop
