"""Printing. Results go to stdout and progress to stderr, and untrusted text stays text."""

import json
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import click

from core.text.strings import printable

if TYPE_CHECKING:
    from rich.console import Console

INTERRUPTED = 130
"""The exit code after Ctrl-C."""


def console(*, stderr: bool = False) -> "Console":
    from rich.console import Console

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def say(text: str) -> None:
    """Print a result."""
    click.echo(printable(text))


def tell(text: str) -> None:
    """Print progress, a warning or an error."""
    click.echo(printable(text), err=True)


def warn(notice: str) -> None:
    tell(f"Warning: {notice}")


def print_json(document: object) -> None:
    # ASCII escapes keep control codes out of the terminal, whatever its encoding.
    click.echo(json.dumps(document, indent=2, allow_nan=False))


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """The first column holds ids, which are never cut."""
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False, header_style="bold")
    for position, column in enumerate(columns):
        table.add_column(column, no_wrap=position == 0, overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(str(cell))) for cell in row))
    console().print(table)
