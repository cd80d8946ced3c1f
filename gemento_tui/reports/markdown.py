"""A report as Markdown. Names come from users and models, so whatever could be markup is escaped."""

import re
import textwrap

from core.report import Report
from gemento_tui.reports import wording
from gemento_tui.reports.table import Table
from gemento_tui.reports.tables import MANY, tables

# Inline markup, and what would start a heading, a list or a link to a bare address.
_MARKUP = re.compile(r"[\\`*_\[\]<>|~&$@]|^[-+#=]|(?<=^\d)[.)](?= )|:(?=//)|(?<=www)\.")


def markdown(report: Report) -> str:
    parts = [f"# {_escaped(wording.title(report))}", _escaped(wording.scope(report))]
    if (experiment := report.results.experiment) and experiment.question:
        parts.append(_escaped(experiment.question))
    for verdict, headline, detail in wording.findings(report):
        mark = f"{verdict.capitalize()}: " if verdict else ""
        parts.append(f"**{mark}{_escaped(headline)}** {_escaped(detail)}")
    parts += [f"> {_escaped(warning)}" for warning in report.warnings]
    for table in tables(report, MANY):
        parts += [f"## {_escaped(table.title)}", _table(table), _escaped(table.note)]
    if report.results.command:
        parts += ["## To repeat it", _code(report.results.command), _escaped(wording.provenance(report))]
        for name, text in wording.recipe_files(report).items():
            parts += [f"### Recipe {_escaped(name)}", _code(text)]
    return "\n\n".join(filter(None, parts)) + "\n"


def _code(text: str) -> str:
    """An indented block, which nothing inside it can close."""
    return textwrap.indent(text.rstrip(), "    ")


def _table(table: Table) -> str:
    rule = ["---" if position < table.words else "--:" for position in range(len(table.columns))]
    head, *body = ([_escaped(cell, line=False) for cell in row] for row in (table.columns, *table.rows))
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (head, rule, *body))


def _escaped(text: str, *, line: bool = True) -> str:
    # Within a cell a leading sign starts no list, and figures read better without a backslash.
    start = "" if line else " "
    return _MARKUP.sub(r"\\\g<0>", start + " ".join(text.split())).lstrip()
