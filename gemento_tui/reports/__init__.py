"""A report as people read it: in the terminal, and as HTML, Markdown, CSV or JSON."""

from gemento_tui.reports.terminal import print_report

__all__ = ["print_report"]
