"""`gemento`, `gemento open` and `gemento chat`."""

import os
import signal
import sys
from contextlib import ExitStack, closing
from typing import TYPE_CHECKING, Any

import click

from core.basics.errors import InputError
from gemento_tui.cli.options import server_options, settings_options
from gemento_tui.cli.output import INTERRUPTED

if TYPE_CHECKING:
    from gemento_tui.app.app import LabApp
    from gemento_tui.wiring.workbench import Workbench


@click.command("open")
@click.argument("session", required=False)
@server_options
@settings_options
def open_lab(session: str | None, **flags: Any) -> int:
    return _open(flags, session, chat=False)


@click.command()
@click.argument("session", required=False)
@server_options
@settings_options
def chat(session: str | None, **flags: Any) -> int:
    return _open(flags, session, chat=True)


def _open(flags: dict[str, Any], session: str | None, *, chat: bool) -> int:
    import asyncio

    def load() -> "Workbench":
        """A bad setting, database or plug-in is told on the command line, and not behind the app."""
        from gemento_tui.wiring.settings import load_settings
        from gemento_tui.wiring.workbench import Workbench

        bench = held.enter_context(closing(Workbench(load_settings(**flags))))
        _ = bench.store, (bench.settings.plugins or bench.settings.tool_files) and bench.registry
        return bench

    # A key waits for the next frame. Frames are drawn only when something changed, so more cost nothing.
    os.environ.setdefault("TEXTUAL_FPS", "250")
    terminal = sys.stdin.isatty() and sys.stdout.isatty()
    with ExitStack() as held:
        bench = load() if session or chat or not terminal else None  # The first screen paints without it.
        if bench and session and not bench.store.db.rows("SELECT 1 FROM batches WHERE id = ?", (session,)):
            session = bench.store.find(session).id
        if not terminal:
            raise InputError("The lab needs a terminal.", "In a script, use `gemento run` or `gemento show`.")

        from gemento_tui.app.app import LabApp

        app = LabApp(bench or load, session, chat=chat)
        app.tool_files = flags["tool_files"]
        return asyncio.run(_show(app))


async def _show(app: "LabApp") -> int:
    import asyncio

    from gemento_tui.app.terminal import surviving_hangup

    # Leave as the quit key does, which restores the terminal.
    loop = asyncio.get_running_loop()
    signal.signal(signal.SIGINT, lambda *_: loop.call_soon_threadsafe(app.exit, None, INTERRUPTED))
    with surviving_hangup():
        if error := await app.run_async():
            raise error
    return app.return_code or 0
