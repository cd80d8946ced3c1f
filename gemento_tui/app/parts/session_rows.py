"""Sessions as rows of a table."""

from collections.abc import Iterable
from datetime import datetime

from core.store import sessions
from core.store.claims import claimed
from core.store.sessions import SessionInfo
from core.text.strings import shorten
from gemento_tui.app.parts.table import Cell
from gemento_tui.app.widgets import BaseScreen

STATUS = {
    "running": Cell("▶ running", "accent"),
    "finished": Cell("● finished", "success"),
    "paused": Cell("‖ paused", "warning"),
    "failed": Cell("✗ failed", "error"),
}
_UNITS = (("d", 86_400), ("h", 3_600), ("min", 60))


def session_row(info: SessionInfo, *, running: bool = False) -> dict[str, Cell]:
    age = (datetime.fromisoformat(sessions.now()) - datetime.fromisoformat(info.updated_at)).total_seconds()
    return {
        "id": Cell(info.id, "muted"),
        "title": Cell(("↳ " if info.parent else "") + info.title),
        "status": STATUS["running" if running else info.status],
        "answer": Cell(shorten(info.answer or "", 200)),
        "recipe": Cell(shorten(info.recipe, 20)),
        "model": Cell(shorten(info.model, 24), "muted"),
        "steps": Cell(str(info.steps), "muted"),
        "calls": Cell(str(info.calls), "muted"),
        "tokens": Cell(f"{info.prompt_tokens + info.output_tokens:,}", "muted"),
        "time": Cell(f"{info.seconds:.0f} s", "muted"),
        "age": Cell(
            next((f"{age // size:.0f} {unit}" for unit, size in _UNITS if age >= size), "now"), "muted"
        ),
    }


def live_rows(screen: BaseScreen, infos: Iterable[SessionInfo]) -> dict[str, dict[str, Cell]]:
    """A session is stored as paused while it runs, so that a crash leaves it so."""
    running = claimed(screen.bench.settings.db, "session")
    return {info.id: session_row(info, running=info.id in running) for info in infos}
