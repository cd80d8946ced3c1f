"""The checks that a recipe can name: those of the engine, and those built on the tools."""

from core.engine.checks import CHECKS as _ENGINE_CHECKS
from core.engine.work import Check
from tools.checks.retrieval import retrieve
from tools.checks.sums import redo_sums

CHECKS: dict[str, Check] = _ENGINE_CHECKS | {"redo_sums": redo_sums, "retrieve": retrieve}
