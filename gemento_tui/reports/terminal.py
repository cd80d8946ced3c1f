"""A report as Rich renderables, for the command line and the app."""

import re
from collections.abc import Iterator

from rich import box
from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.table import Table as RichTable
from rich.text import Text

from core.report import Report
from core.text.strings import printable
from gemento_tui.cli.output import console
from gemento_tui.reports import wording
from gemento_tui.reports.table import Table
from gemento_tui.reports.tables import FEW, tables

_WIDEST = 110
_LONG_NAME = 20
_VERDICT_STYLES = {
    "supported": "bold green",
    "conditionally supported": "bold cyan",
    "inconclusive": "bold yellow",
    "rejected": "bold red",
    "no verdict": "bold magenta",
}


def print_report(report: Report, listed: int = FEW, group: str | None = None) -> None:
    """`listed` and `group` are as for `tables`."""
    terminal = console()
    width = min(terminal.width, _WIDEST)
    terminal.print(heading(report), width=width)
    for part in (answer(report), *map(table_view, tables(report, listed, group))):
        terminal.print(Group(Text(), part), width=width)
    if command := report.results.command:
        # Unwrapped, so that it can be copied.
        terminal.print(_text(f"\nRepeat it with: {command}", "dim"), soft_wrap=True)


def heading(report: Report) -> RenderableType:
    experiment = report.results.experiment
    question = [_text(experiment.question)] if experiment and experiment.question else []
    return Group(_text(wording.title(report), "bold"), _text(wording.scope(report), "dim"), *question)


def answer(report: Report) -> RenderableType:
    """The verdicts in words, then the warnings."""
    return Group(*_answer(report))


def _answer(report: Report) -> Iterator[RenderableType]:
    for position, (verdict, headline, detail) in enumerate(wording.findings(report)):
        if position:
            yield Text()
        mark = Text(f"{verdict.upper()}  ", _VERDICT_STYLES[verdict]) if verdict else Text()
        yield Text.assemble(mark, _text(headline, "bold"))
        yield Padding.indent(_text(detail), 2)
    if report.warnings:
        yield Text()
        warnings = RichTable.grid(padding=(0, 1))
        for warning in report.warnings:
            warnings.add_row(Text("!", "bold yellow"), _text(warning))
        yield warnings


def table_view(table: Table) -> RenderableType:
    view = RichTable(
        box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0), border_style="dim"
    )
    for position, name in enumerate(table.columns):
        figures = position >= table.words
        # Short figures stay whole, so that in a narrow terminal it is the names that wrap.
        whole = figures and all("(" not in row[position] for row in table.rows)
        view.add_column(Text(name), justify="right" if figures else "left", no_wrap=whole, overflow="fold")
    for row in table.rows:
        view.add_row(*(Text(_breakable(cell)) for cell in row))
    note = [Text(table.note, "dim")] if table.note else []
    return Group(Text(table.title, "bold underline"), view, *note)


def _breakable(cell: str) -> str:
    """A long name such as `abc:loops=1,blind_critic=true` with spaces, so that it wraps between settings."""
    return re.sub(r"([:,])(?=[\w.]+=)", r"\1 ", cell) if len(cell) > _LONG_NAME else cell


def _text(text: str, style: str = "") -> Text:
    return Text(printable(text), style)
