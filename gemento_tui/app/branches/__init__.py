"""Going back in a run: forks, their tree, comparing two runs, and testing an edit."""

from gemento_tui.app.branches.compare import CompareScreen
from gemento_tui.app.branches.fork import ForkScreen
from gemento_tui.app.branches.tree import TreeScreen
from gemento_tui.app.branches.what_if import WhatIfScreen

__all__ = ["CompareScreen", "ForkScreen", "TreeScreen", "WhatIfScreen"]
