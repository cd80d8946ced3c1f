"""The lab screen: one session, live or at any past step."""

from gemento_tui.app.lab.screen import LabScreen

__all__ = ["LabScreen"]
