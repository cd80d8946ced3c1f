"""Why a batch's tasks failed, and trying another recipe on them."""

from gemento_tui.app.failures.screen import FailuresScreen

__all__ = ["FailuresScreen"]
