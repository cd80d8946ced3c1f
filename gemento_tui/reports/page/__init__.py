"""A report as one HTML page, with no script and no outside request."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from core.report import Report
from core.store.sessions import Sessions
from core.text.strings import shorten
from gemento_tui.reports import charts, curves, wording
from gemento_tui.reports.page.transcripts import MOST_TRANSCRIPTS, task_views
from gemento_tui.reports.tables import MANY, tables


def html_page(report: Report, store: Sessions | None) -> str:
    environment = Environment(
        loader=PackageLoader(__name__, "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"shorten": shorten, "number": wording.number}
    return environment.get_template("report.html").render(
        report=report,
        wording=wording,
        tables=tables(report, MANY),
        legend=charts.legend(report),
        plots=curves.plots(report),
        tasks=task_views(report, store),
        most_transcripts=MOST_TRANSCRIPTS,
    )
