"""Writing a report to a file."""

import json
from dataclasses import replace
from pathlib import Path

from core.basics.files import write_text
from core.report import Report
from core.store.sessions import Sessions
from core.text.strings import printable

SUFFIXES = {"html": ".html", "markdown": ".md", "csv": ".csv", "json": ".json"}


def write_report(report: Report, kind: str, path: Path, store: Sessions | None = None) -> None:
    """`kind` is a key of `SUFFIXES`. The HTML page takes its transcripts from `store`."""
    write_text(path, _text(report, kind, store))


def _text(report: Report, kind: str, store: Sessions | None) -> str:
    if kind == "html":
        from gemento_tui.reports.page import html_page

        return printable(html_page(report, store))
    if kind == "markdown":
        from gemento_tui.reports.markdown import markdown

        return printable(markdown(report))
    if kind == "csv":
        from gemento_tui.reports.score_file import scores_csv

        found = tuple(row.trial for row in report.failures) if report.filtered else report.results.trials
        return scores_csv(replace(report.results, trials=found), report.baseline)
    return json.dumps(report.to_json(), indent=2, allow_nan=False) + "\n"
