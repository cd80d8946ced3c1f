"""The two tables of the failures screen: trials, and two recipes side by side."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from core.batch.results import BatchResults
from core.report import failures
from core.report.compare import Pair
from core.report.failures import Row
from core.report.sample import FULL
from gemento_tui.app.parts.table import Cell, Column, Table, Tone
from gemento_tui.reports.mistakes import Beside, beside, got, step

_CHANGES: dict[str, Tone] = {"harmed": "error", "rescued": "success", "both fail": "warning"}


class Heading(NamedTuple):
    text: str
    filter: str
    """The terms that find its rows."""
    first: Row


class TrialTable(Table[Row | Heading]):
    def __init__(self) -> None:
        super().__init__()
        self.gist: Callable[[str], str] = str
        """What to show of a prompt."""

    @property
    def row(self) -> Row | None:
        """Under a heading, its first."""
        return self.selected.first if isinstance(self.selected, Heading) else self.selected

    def list(self, results: BatchResults, rows: Sequence[Row], by: str | None, *, stay: bool) -> None:
        items: list[Row | Heading] = [] if by else [*rows]
        for value, members in failures.grouped(rows, by) if by else ():
            items.append(_heading(by or "", value, members))
            items += members
        optional = {
            "recipe": len({one.name for one in results.conditions}) > 1,
            "model": len({one.model for one in results.conditions}) > 1,
            "wrong fields": any(task.fields for task in results.tasks),
            "prompt": self.app.size.width >= 110,
        }
        names = ("task", "recipe", "model", "expected", "got", "wrong fields", "mode", "at step", "prompt")
        self.columns = [Column(name) for name in names if optional.get(name, True)]
        self.show_many(items, self._cells, self.cursor if stay else 0)

    def _cells(self, item: Row | Heading) -> dict[str, Cell] | Cell:
        if isinstance(item, Heading):
            return Cell(item.text, "accent")
        return {
            "task": Cell(item.task),
            "recipe": Cell(item.recipe, "muted"),
            "model": Cell(item.model, "muted"),
            "expected": Cell(item.expected),
            "got": Cell(
                got(item.trial), "warning" if item.invented else "error" if item.failed else "success"
            ),
            "wrong fields": Cell(item.field),
            "mode": Cell(item.mode or "passed"),
            "at step": Cell(step(item)),
            "prompt": Cell(self.gist(item.prompt), "muted"),
        }


def _heading(by: str, value: str, members: Sequence[Row]) -> Heading:
    first = members[0]
    fields = ("expected", "got") if by == "mistake" else (by,)
    terms = " ".join(failures.term_for(name, getattr(first, name)) for name in fields)
    return Heading(f"{len(members):,} × {value or '(none)'}", terms, first)


class BesideTable(Table[Beside]):
    def list(self, pair: Pair | None) -> None:
        if pair is None:
            self.columns = [Column("There is only one recipe. Press e to edit it, or t to try another.")]
            self.show_many([], self._cells)
            return
        before, after = pair.baseline, pair.sample
        failing = [task for task in pair.tasks if before.means[task] == after.means[task] < FULL]
        changes = zip(_CHANGES, (pair.moved(-1), pair.moved(1), failing), strict=True)
        items = [one for change, tasks in changes for one in beside(before, after, change, tasks)]
        # The space keeps a recipe's column apart from one of ours with the same name.
        self.columns = [*map(Column, ("change", "task", "expected", f"{before.label} ", f"{after.label}  "))]
        self.show_many(items, self._cells, self.cursor)

    def _cells(self, item: Beside) -> dict[str, Cell]:
        answers = (
            Cell(f"✓ {got(trial)}", "success") if trial.score == FULL else Cell(f"✗ {got(trial)}", "error")
            for trial in (item.before, item.after)
        )
        cells = (Cell(item.change, _CHANGES[item.change]), Cell(item.task), Cell(item.expected), *answers)
        return {column.name: cell for column, cell in zip(self.columns, cells, strict=True)}
