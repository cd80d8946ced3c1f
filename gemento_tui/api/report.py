"""A batch's report, as the API shows it."""

from os import PathLike
from typing import Any

from core import report
from core.basics.errors import InputError
from core.basics.files import at_home
from gemento_tui.api.loop import LoopThread
from gemento_tui.reports.export import SUFFIXES, write_report
from gemento_tui.reports.markdown import markdown
from gemento_tui.wiring.workbench import Workbench


class Report:
    """Get one from `Lab.batch`, `Lab.resume_batch` or `Lab.report`. It prints as Markdown."""

    def __init__(self, loop: LoopThread, bench: Workbench, built: report.Report) -> None:
        self._loop, self._bench, self._built = loop, bench, built

    def __repr__(self) -> str:
        return f"<Report of batch {self.batch}>"

    def __str__(self) -> str:
        return markdown(self._built)

    def _repr_markdown_(self) -> str:
        return str(self)

    @property
    def batch(self) -> str:
        """The batch's id."""
        return self._built.results.id

    def to_dict(self) -> dict[str, Any]:
        """What `gemento report --json` prints."""
        return self._built.to_json()

    def save(self, path: str | PathLike[str]) -> None:
        """Write a file, whose name ends in .html, .md, .csv or .json."""
        target, kinds = at_home(path), {suffix: kind for kind, suffix in SUFFIXES.items()}
        if (kind := kinds.get(target.suffix.lower())) is None:
            raise InputError(f"Cannot tell the format of {target}.", f"End its name in {', '.join(kinds)}.")
        self._loop.call(lambda: self._bench.check_outputs([target]))
        self._loop.call(lambda: write_report(self._built, kind, target, self._bench.store))
