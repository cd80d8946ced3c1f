"""The checks that a recipe can name: those of the engine, and those built on the tools."""

from core.engine.checks import CHECKS as _ENGINE_CHECKS
from core.engine.context import Check
from tools.checks.asides import drop_asides
from tools.checks.claims import check_claims, compare_lookups, weigh_claims
from tools.checks.ordering import put_in_order
from tools.checks.retrieval import check_support, retrieve, search_web
from tools.checks.sums import redo_sums
from tools.checks.terse import lift_answer, refuse_echo
from tools.checks.thresholds import apply_thresholds
from tools.checks.trail import follow_names, keep_best_lead, keep_close_leads
from tools.checks.working import check_working

CHECKS: dict[str, Check] = _ENGINE_CHECKS | {
    "redo_sums": redo_sums,
    "check_working": check_working,
    "check_claims": check_claims,
    "compare_lookups": compare_lookups,
    "weigh_claims": weigh_claims,
    "drop_asides": drop_asides,
    "apply_thresholds": apply_thresholds,
    "put_in_order": put_in_order,
    "lift_answer": lift_answer,
    "refuse_echo": refuse_echo,
    "keep_close_leads": keep_close_leads,
    "keep_best_lead": keep_best_lead,
    "retrieve": retrieve,
    "follow_names": follow_names,
    "search_web": search_web,
    "check_support": check_support,
}
