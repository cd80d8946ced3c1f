"""Expectations as promptfoo writes them, such as `contains: Mars`, as the cells that a scorer reads."""

import re
from itertools import product
from typing import Any

from tasksets.files.row import Row, SkipError, as_text

_JUDGED = ("llm-rubric", "grade", "factuality", "model-graded-factuality", "model-graded-closedqa")
# Text before a colon is a kind only if it looks like one of promptfoo's: `Note: none` is an answer.
_KIND = re.compile(
    r"(?s)(?P<kind>(?:not-)?(?:i?contains|equals|regex|javascript|python|ruby|fn|eval|file|grade|similar|"
    r"factuality|levenshtein|latency|cost|perplexity|webhook|classifier|moderation|bleu|gleu|meteor|"
    r"(?:i?contains|is|starts|llm|model|rouge|answer|context|g|word|select|max|finish|perplexity)(?:-[a-z0-9]+)+)"
    r")(?:\([\d.]+\))?(?::(?P<value>.*)|(?<=-json)|(?<=-xml)|(?<=-sql)|(?<=-html)|(?<=-refusal))"
)
_CONTAINS = re.compile(r"(?P<never>not-)?i?contains(?:-(?P<list>any|all))?")
_MOST_GROUPS = 1_000


def with_expectations(row: Row) -> Row:
    """Raises SkipError for an expectation that no scorer checks: a task is not scored in part."""
    if not row.source("promptfoo_checks"):
        return row
    expected = [_parts(item) for item in row.items("promptfoo_checks", split=False)]
    return row.with_cells(_alone(*expected[0]) if len(expected) == 1 else _keywords(expected))


def _parts(item: Any) -> tuple[str, Any]:
    if isinstance(item, dict) and "type" in item:
        return str(item["type"]), item.get("value", "")
    match = _KIND.fullmatch(item.strip()) if isinstance(item, str) else None
    return (match["kind"], (match["value"] or "").strip()) if match else ("", item)


def _alone(kind: str, value: Any) -> dict[str, Any]:
    if not kind:
        return {"answer": value}
    if kind == "equals" or kind in _JUDGED:
        return {"answer": value, "scorer": "exact" if kind == "equals" else "judge"}
    if kind == "is-json":
        return {"schema": value or {"type": ["object", "array"]}, "scorer": "schema"}
    return _keywords([(kind, value)])


def _keywords(expected: list[tuple[str, Any]]) -> dict[str, Any]:
    """Every expectation must hold, so each way of meeting them all is one group of patterns."""
    groups: list[list[str]] = [[]]
    banned: list[str] = []
    for kind, value in expected:
        match = _CONTAINS.fullmatch(kind)
        if not match or (match["never"] and match["list"] == "all"):
            raise SkipError(f"no scorer checks {kind or 'equals'}{' among others' * (len(expected) > 1)}")
        listed = value if isinstance(value, list) else as_text(value).split(",") if match["list"] else [value]
        case = "i" if "icontains" in kind else "-i"
        words = [f"(?{case}:{re.escape(as_text(word))})" for word in listed if as_text(word)]
        if match["never"]:
            banned += words
        else:
            ways = [[word] for word in words] if match["list"] == "any" else [words]
            if len(groups) * len(ways) > _MOST_GROUPS:
                raise ValueError(f"its expectations can be met in more than {_MOST_GROUPS:,} ways")
            groups = [group + way for group, way in product(groups, ways)]
    if not any(groups):
        raise SkipError("it says only what a reply must not contain")
    return {"keywords": groups, "negative_patterns": banned, "scorer": "promptfoo"}
