"""`gemento`, `gemento open` and `gemento chat`."""

from typing import TYPE_CHECKING

import click

from gemento_tui.cli.options import with_settings

if TYPE_CHECKING:
    from gemento_tui.wiring.settings import Settings
    from gemento_tui.wiring.workbench import Workbench


@click.command("open")
@click.argument("session", required=False)
@with_settings
def open_lab(settings: "Settings", session: str | None) -> int:
    """Open the lab, or a session or a fill in it."""
    return _open(settings, session, chat=False)


@click.command()
@click.argument("session", required=False)
@with_settings
def chat(settings: "Settings", session: str | None) -> int:
    """Start a conversation, or go on with a session as one."""
    return _open(settings, session, chat=True)


def _open(settings: "Settings", session: str | None, *, chat: bool) -> int:
    import asyncio
    import os
    from contextlib import closing

    # A key waits for the next frame. Frames are drawn only when something changed, so more cost nothing.
    os.environ.setdefault("TEXTUAL_FPS", "250")

    # A bad database, plug-in or session id is told here, and not behind the app.
    if session is None and not (settings.plugins or settings.tool_files):
        from core.store.database import Database

        Database(settings.db).close()
        return asyncio.run(_show(settings, None, chat))

    from gemento_tui.wiring.workbench import Workbench

    with closing(Workbench(settings)) as bench:
        store = bench.store
        if settings.plugins or settings.tool_files:
            _ = bench.registry
        is_batch = session and store.db.rows("SELECT 1 FROM batches WHERE id = ?", (session,))
        key = session if session is None or is_batch else store.find(session).id
        return asyncio.run(_show(bench, key, chat))


async def _show(bench: "Workbench | Settings", session: str | None, chat: bool) -> int:
    import asyncio
    import signal
    import sys

    from core.basics.errors import InputError

    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise InputError("The lab needs a terminal.", "In a script, use `gemento run` or `gemento show`.")

    from gemento_tui.app.app import LabApp
    from gemento_tui.app.terminal import surviving_hangup
    from gemento_tui.cli.output import INTERRUPTED

    app, loop = LabApp(bench, session, chat=chat), asyncio.get_running_loop()
    app.tool_files = click.get_current_context().params.get("tool_files", ())
    # Leave as the quit key does, which restores the terminal.
    signal.signal(signal.SIGINT, lambda *_: loop.call_soon_threadsafe(app.exit, None, INTERRUPTED))
    with surviving_hangup():
        await app.run_async()
    return app.return_code or 0
