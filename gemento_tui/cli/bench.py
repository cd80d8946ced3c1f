"""Giving a command a workbench, and a model."""

import asyncio
import functools
import sys
from collections.abc import Awaitable, Callable
from contextlib import closing
from typing import Any

from gemento_tui.cli.options import Command, Flags, with_settings
from gemento_tui.runtime import SetupNeededError
from gemento_tui.wiring.settings import Settings
from gemento_tui.wiring.workbench import Workbench


def on_bench(settings: Settings, command: Callable[[Workbench], Awaitable[int] | int | None]) -> int:
    """Gives the exit code. What blocks is best done before a command gives work to await: Ctrl-C ends it."""

    async def finish(work: Awaitable[int]) -> int:
        async with bench:
            return await work

    with closing(Workbench(settings)) as bench:
        result = command(bench)
        return asyncio.run(finish(result)) if isinstance(result, Awaitable) else result or 0


def with_bench(command: Command) -> Command:
    @with_settings
    @functools.wraps(command)
    def wrapper(settings: Settings, **flags: Any) -> int:
        return on_bench(settings, lambda bench: command(bench, **flags))

    return wrapper


def task_options(flags: Flags) -> dict[str, Any]:
    """How to draw, read and score tasks, as `Workbench.tasks` and `case` take it."""
    from tasksets.files.reading import Reading

    reading = Reading(**{name: flags[name] for name in Reading.model_fields if flags.get(name)})
    drawing = {name: flags[name] for name in ("split", "difficulty", "length", "count", "scorer")}
    return {"reading": reading, "seed": flags.get("draw"), **drawing}


async def ready_model(bench: Workbench) -> str:
    """The model to use. At a terminal, offer to get what is missing."""
    try:
        if not bench.host:
            await bench.runtime.host()
        return await bench.runtime.model()
    except SetupNeededError:
        if not sys.stdin.isatty():
            if bench.settings.model:  # The session is worth storing; it fails, and resumes after set-up.
                return bench.settings.model
            raise
    from gemento_tui.cli.setup import offer_setup

    await offer_setup(bench.runtime)
    return await bench.runtime.model()
