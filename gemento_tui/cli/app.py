"""`gemento` and `gemento open`."""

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
    import asyncio
    import os
    import sys
    from contextlib import closing

    # A key waits for the next frame. Frames are drawn only when something changed, so more cost nothing.
    os.environ.setdefault("TEXTUAL_FPS", "250")

    from core.basics.errors import InputError
    from gemento_tui.wiring.workbench import Workbench

    with closing(Workbench(settings)) as bench:
        # A bad database, plug-in or session id is told here, and not behind the app.
        store = bench.store
        if settings.plugins or settings.tool_files:
            _ = bench.registry
        is_batch = session and store.db.rows("SELECT 1 FROM batches WHERE id = ?", (session,))
        key = session if session is None or is_batch else store.find(session).id
        if not (sys.stdin.isatty() and sys.stdout.isatty()):
            raise InputError("The lab needs a terminal.", "In a script, use `gemento run` or `gemento show`.")
        return asyncio.run(_show(bench, key))


async def _show(bench: "Workbench", session: str | None) -> int:
    import asyncio
    import signal

    from gemento_tui.app.app import LabApp
    from gemento_tui.app.terminal import surviving_hangup
    from gemento_tui.cli.main import INTERRUPTED

    app, loop = LabApp(bench, session), asyncio.get_running_loop()
    # Leave as the quit key does, which restores the terminal.
    signal.signal(signal.SIGINT, lambda *_: loop.call_soon_threadsafe(app.exit, None, INTERRUPTED))
    with surviving_hangup():
        await app.run_async()
    return app.return_code or 0
