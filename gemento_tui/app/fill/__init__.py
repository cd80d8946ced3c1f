"""Filling a column of a file, and checking the doubtful rows."""

from gemento_tui.app.fill.form import FillForm
from gemento_tui.app.fill.screen import FillScreen

__all__ = ["FillForm", "FillScreen"]
