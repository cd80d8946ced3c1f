"""Searching politely: the cache first, then a turn from the shared limiter, then retries."""

import math
import random
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from core.basics.errors import SearchError, StoreError
from core.protocols.task import SearchHit
from core.protocols.tool import ToolContext
from core.store.database import Database
from core.store.search import SearchStore, Slot
from tools.web.failures import BlockedError, OfflineError

_BLOCKS_BEFORE_COOL_DOWN = 4
_LONGEST_QUEUE = 600
"""Seconds that one search waits for others to take their turns."""


@dataclass(frozen=True)
class Searcher:
    db: Path
    interval: float
    url: str | None = None
    backoff: float = 1
    """Seconds added to the interval after a failure. It doubles with each block in a row."""
    cool_down: float = 60

    @property
    def seconds(self) -> float:
        """Longer than a search can take, since a tool's time-out would count as the model's failure."""
        return _LONGEST_QUEUE + 2 * self.interval + 120

    def search(self, query: str, context: ToolContext) -> list[SearchHit]:
        deadline = time.monotonic() + _LONGEST_QUEUE + self.interval
        failures = 0
        with self._store() as store:
            scope = store.scope_of(context.session)
            # Another job may fetch the same query while this one waits.
            while (hits := store.cached(scope, query)) is None:
                if (turn := store.take_turn(self.interval)).wait:
                    self._wait(turn, deadline, context)
                    continue
                try:
                    from tools.web.duckduckgo import fetch

                    return store.keep(scope, query, fetch(query, self.url))
                except (BlockedError, OfflineError) as error:
                    failures += 1
                    if not self._may_retry(store, error, failures):
                        raise
            return hits

    def pages(self, url: str, session: str) -> list[SearchHit]:
        with self._store() as store:
            return store.pages(store.scope_of(session), url)

    def _may_retry(self, store: SearchStore, error: SearchError, failures: int) -> bool:
        """Tell every process to back off."""
        blocked = isinstance(error, BlockedError)
        blocks = store.count_block() if blocked else 1
        if blocks >= _BLOCKS_BEFORE_COOL_DOWN:
            store.back_off(self.cool_down)
            return False
        store.back_off(self.backoff * 2 ** (blocks - 1) * random.uniform(1, 1.5))
        # A silent server costs a whole time-out for each try, so it gets fewer.
        return failures < (_BLOCKS_BEFORE_COOL_DOWN if blocked else 2)

    def _wait(self, turn: Slot, deadline: float, context: ToolContext) -> None:
        seconds = math.ceil(turn.wait)
        if turn.blocks >= _BLOCKS_BEFORE_COOL_DOWN and turn.wait > self.interval:
            raise BlockedError(f"{turn.blocks} times in a row; cooling down for {seconds} s more")
        if time.monotonic() + turn.wait > deadline:
            raise SearchError("Too many searches are waiting for their turn.", "Resume with fewer jobs.")
        context.waiting(f"waiting {seconds} s ({'blocked, backing off' if turn.blocks else 'rate limit'})")
        if context.cancelled.wait(turn.wait):
            raise SearchError("The search was cancelled.")

    @contextmanager
    def _store(self) -> Iterator[SearchStore]:
        # A connection of its own, since tools run in threads.
        try:
            with closing(Database(self.db)) as db:
                yield SearchStore(db)
        except StoreError as error:
            raise SearchError(error.cause, error.hint) from error
