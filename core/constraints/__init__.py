"""Constraints on a reply that a rule can check. Checks and scorers share them."""

from core.constraints.check import RuleResult, check_rules
from core.constraints.infer import infer_rules
from core.constraints.rule import Rule

__all__ = ["Rule", "RuleResult", "check_rules", "infer_rules"]
