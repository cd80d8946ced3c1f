"""The Python API. Import it from `gemento_tui`."""

from core.basics.errors import GementoError, InputError
from gemento_tui.api.lab import Lab
from gemento_tui.api.report import Report
from gemento_tui.api.run import Run, Score, Step
from tasksets.scorers import register_scorer

__all__ = ["GementoError", "InputError", "Lab", "Report", "Run", "Score", "Step", "register_scorer"]
