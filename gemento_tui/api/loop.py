"""A private event loop, so that plain calls work where another loop is running, as in a notebook."""

import asyncio
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future, wait
from typing import TypeVar

from core.basics.errors import InputError

T = TypeVar("T")
_WAKE_SECONDS = 0.2


class LoopThread:
    """All of a lab's work happens on this one thread, which is what its SQLite connection needs."""

    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="gemento", daemon=True)
        self._thread.start()

    @property
    def closed(self) -> bool:
        return self._loop.is_closed()

    def call(self, function: Callable[[], T]) -> T:
        async def called() -> T:
            return function()

        return self.wait(called)

    def wait(self, work: Callable[[], Awaitable[T]]) -> T:
        """Ctrl-C cancels the work, and is raised once the work has tidied up."""
        if self.closed:
            raise InputError("This lab is closed.", "Use it inside its `with` block, or open another.")
        if threading.current_thread() is self._thread:
            raise InputError("A scorer cannot use the lab that is calling it.")
        ended: Future[asyncio.Future[T]] = Future()
        tasks: list[asyncio.Future[T]] = []

        def begin() -> None:
            tasks.append(asyncio.ensure_future(work()))
            tasks[0].add_done_callback(ended.set_result)

        self._loop.call_soon_threadsafe(begin)
        try:
            # An endless wait would not see Ctrl-C on Windows, or a notebook's interrupt.
            while not wait([ended], _WAKE_SECONDS).done:
                pass
        except KeyboardInterrupt:
            self._loop.call_soon_threadsafe(lambda: tasks[0].cancel())
            wait([ended])
            raise
        return ended.result().result()

    def close(self) -> None:
        self.wait(self._loop.shutdown_asyncgens)
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()
