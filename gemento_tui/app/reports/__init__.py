"""A batch's report in the app."""

from gemento_tui.app.reports.screen import ReportScreen

__all__ = ["ReportScreen"]
