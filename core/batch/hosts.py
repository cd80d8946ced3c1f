"""Sharing trials among hosts, and keeping them from hosts that have failed."""

import asyncio
import time
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager

from core.basics.errors import ServerError
from core.batch.plan import Slot
from core.engine.context import Resources
from core.model.faults import MissingModelError, RefusedError

Host = str | None
"""None is the local Ollama."""

_PROBE_SECONDS = 5
_REST_SECONDS = 60
_FAILED_TASKS = 3
"""After this many tasks in a row, it is not the tasks that make a host fail."""


class HostPool:
    def __init__(self, resources: Resources, hosts: Sequence[Host]) -> None:
        self._resources, self._hosts = resources, hosts
        self._busy: Counter[Host] = Counter()
        self._failed_tasks: defaultdict[tuple[Host, int], set[str]] = defaultdict(set)
        self._resting_until: dict[tuple[Host, int | None], float] = {}
        """By host and condition; a condition of None stands for all."""
        self.last_error = ""

    def offer(self, slot: Slot, tried: Collection[Host], home: Host, only: Host = None) -> list[Host]:
        """The hosts that may take a trial: the one that it began on, then the least busy."""
        hosts = [only] if only else self._hosts
        usable = [host for host in hosts if host not in tried and not self._resting(host, slot)]
        return sorted(usable, key=lambda host: (host != home, self._busy[host]))

    @contextmanager
    def using(self, host: Host) -> Iterator[None]:
        self._busy[host] += 1
        try:
            yield
        finally:
            self._busy[host] -= 1

    def worked(self, host: Host, slot: Slot) -> None:
        self._failed_tasks.pop((host, slot.condition), None)

    async def failed(self, host: Host, slot: Slot, error: str) -> None:
        self.last_error = error
        tasks = self._failed_tasks[host, slot.condition]
        tasks.add(slot.task)
        if len(tasks) >= _FAILED_TASKS:
            self._resting_until[host, slot.condition] = time.monotonic() + _REST_SECONDS
        elif not self._resting(host, slot) and not await self._answers(host):
            self._resting_until[host, None] = time.monotonic() + _REST_SECONDS

    def _resting(self, host: Host, slot: Slot) -> bool:
        return any(
            self._resting_until.get((host, key), 0) > time.monotonic() for key in (None, slot.condition)
        )

    async def _answers(self, host: Host) -> bool:
        try:
            async with asyncio.timeout(_PROBE_SECONDS):
                await (await self._resources.connect(host)).installed()
        except (ServerError, TimeoutError) as error:
            return isinstance(error, RefusedError)  # A gateway need not list its models.
        return True


async def require_model(resources: Resources, hosts: Sequence[Host], model: str) -> None:
    """Refuse a model that every host denies having. A host that is down is left for the trials to find."""

    async def denial(host: Host) -> MissingModelError | None:
        connection = await resources.connect(host)
        try:
            async with asyncio.timeout(_PROBE_SECONDS):
                await connection.describe(model)
        except (ServerError, TimeoutError) as error:
            return error if isinstance(error, MissingModelError) else None
        return None

    denials = await asyncio.gather(*map(denial, hosts))
    if denials[0] and all(denials):
        raise denials[0]
