"""The rows that a tool call gave, such as a query's."""

import json
from collections.abc import Sequence
from typing import Any

from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Static

from core.events.tool_call import ToolCall
from core.session.tool_edits import arguments_text
from core.text.strings import counted, shorten
from gemento_tui.app.parts.table import Cell, Column, Table
from gemento_tui.app.widgets import MUTED, BaseModal, Dialog, styled
from gemento_tui.app.widgets.lines import Line, line
from gemento_tui.app.widgets.markdown import grid

_COLUMN_WIDTH = 14
"""The least that a column gets, on average."""


def table_of(call: ToolCall) -> tuple[list[str], list[list[Any]]] | None:
    """Any tool may give this shape, so it is checked."""
    match call.result:
        case {"columns": [_, *_] as names, "rows": list() as rows} if {*map(type, rows)} <= {list, tuple}:
            return [str(name) for name in names], rows
    return None


def first_rows(call: ToolCall, most: int, width: int) -> list[Line]:
    names, rows = table_of(call) or ([], [])
    heading = [((name, "bold"),) for name in names]
    shown = ([((shorten(_text(row, n), 200), ""),) for n in range(len(names))] for row in rows[:most])
    lines = grid([heading, *shown], width, [_is_number(rows, n) for n in range(len(names))])
    return [*lines, line(counted(len(rows), "row"), MUTED)]


def _text(row: Sequence[Any], place: int) -> str:
    value = row[place] if place < len(row) else None
    return value if isinstance(value, str) else "" if value is None else json.dumps(value, ensure_ascii=False)


def _is_number(rows: Sequence[Sequence[Any]], place: int) -> bool:
    return any(type(value) in (int, float) for row in rows[:20] for value in row[place : place + 1])


class RowsScreen(BaseModal[None]):
    DEFAULT_CSS = (
        "RowsScreen Static { max-height: 30%; border-bottom: solid $border-blurred; color: $secondary; }"
    )
    BINDINGS = [
        Binding("left", "shift(-1)"),
        Binding("right", "shift(1)"),
        Binding("y", "copy"),
        Binding("s", "save"),
    ]

    def __init__(self, call: ToolCall) -> None:
        super().__init__()
        self._call, self._first = call, 0
        self._names, self._rows = table_of(call) or ([], [])

    def compose(self) -> ComposeResult:
        with Dialog("", "↑↓ rows · ←→ columns · y copy the query · s save · esc close", large=True):
            yield Static(styled(arguments_text(self._call)))
            yield Table[list[Any]]()

    def on_resize(self) -> None:
        self.call_after_refresh(self.action_shift, 0)

    def action_shift(self, by: int) -> None:
        table, count = self.query_one(Table), len(self._names)
        self._first = max(0, min(self._first + by, count - 1))
        places = range(count)[self._first :][: max(1, table.size.width // _COLUMN_WIDTH)]
        # Two columns may have one name, so each gets a control character of its own, which is not shown.
        columns = {n: Column(self._names[n] + "\0" * n, right=_is_number(self._rows, n)) for n in places}
        table.columns = [*columns.values()]
        table.show_many(
            self._rows,
            lambda row: {one.name: Cell(_text(row, n)) for n, one in columns.items()},
            table.cursor,
        )
        part = f" · columns {places[0] + 1} to {places[-1] + 1} of {count}" * (len(places) < count)
        self.query_one(Dialog).border_title = counted(len(self._rows), "row") + part

    def action_save(self) -> None:
        from core.tables.writing import write_rows

        self.app.save_as("Save the rows", "rows.csv", lambda path: write_rows(path, self._names, self._rows))

    def action_copy(self) -> None:
        self.app.copy(arguments_text(self._call), "the query")
