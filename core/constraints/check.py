"""Test a reply against rules. A reason says what to do, and never shows the failed reply."""

import csv
import re
from collections.abc import Callable, Iterable

from core.basics.frozen import Frozen
from core.constraints.rule import Rule
from core.text import measure
from core.text.json_data import parse_json, schema_problem
from core.text.measure import folded, occurrences
from core.text.patterns import found

_DRESSING = "\"'*_`# "


class RuleResult(Frozen):
    rule: Rule
    passed: bool
    reason: str


def check_rules(rules: Iterable[Rule], text: str) -> list[RuleResult]:
    """One result for each rule, in order. An empty reply keeps no rule."""
    return [_check(rule, text.strip()) for rule in rules]


def broken_rules(rules: Iterable[Rule], text: str) -> list[Rule]:
    return [result.rule for result in check_rules(rules, text) if not result.passed]


def _check(rule: Rule, text: str) -> RuleResult:
    try:
        problem = _problem(rule, text) if text else "The reply was empty."
    except TimeoutError:
        problem = "The pattern took too long to match."
    reason = f"{problem or ''} {rule.describe()}".strip()
    return RuleResult(rule=rule, passed=problem is None, reason=reason)


def _problem(rule: Rule, text: str) -> str | None:
    """None if the rule holds. Otherwise, whatever there is to say beyond the rule itself."""
    if rule.kind in _COUNTS:
        count = _COUNTS[rule.kind](rule, text)
        if rule.allows(count):
            return None
        return f"The reply had {count}, which is too {'few' if count < (rule.min or 0) else 'many'}."
    if rule.kind in _TESTS:
        return None if _TESTS[rule.kind](rule, text) else ""
    return _DIAGNOSES[rule.kind](rule, text)


def _starts(text: str, phrase: str) -> bool:
    text, phrase = folded(text), folded(phrase)
    head = text if text.startswith(phrase) else text.lstrip(_DRESSING)
    return head.startswith(phrase) and occurrences(phrase, head[: len(phrase) + 1]) > 0


def _ends(text: str, phrase: str) -> bool:
    text, phrase = folded(text), folded(phrase)
    # A closing word may take the sentence's full stop.
    dressing = _DRESSING + (".!" if phrase[-1:].isalnum() else "")
    tail = text if text.endswith(phrase) else text.rstrip(dressing)
    return tail.endswith(phrase) and occurrences(phrase, tail[-len(phrase) - 1 :]) > 0


def _paragraph_starts(rule: Rule, text: str) -> bool:
    paragraphs, index = measure.paragraphs(text), rule.index or 1
    return index <= len(paragraphs) and _starts(paragraphs[index - 1], rule.text)


def _has_postscript(rule: Rule, text: str) -> bool:
    return occurrences(rule.text, re.sub(r"(?i)(?<=\bp\.) ", "", text)) > 0


def _is_one_of(rule: Rule, text: str) -> bool:
    return folded(text).strip(_DRESSING + ".") in {folded(v).strip(_DRESSING + ".") for v in rule.values}


def _listed(problem: str, values: Iterable[str]) -> str | None:
    names = ", ".join(f'"{value}"' for value in values)
    return f"{problem} {names}." if names else None


def _json_problem(rule: Rule, text: str) -> str | None:
    try:
        data = parse_json(text)
    except ValueError:
        return "The reply was not valid JSON from start to end."
    records = data if isinstance(data, list) and data else [data]
    missing = [key for key in rule.values if not all(isinstance(r, dict) and key in r for r in records)]
    if missing:
        return _listed("The JSON lacked", missing)
    problem = schema_problem(rule.json_schema, data) if rule.json_schema else ""
    return f"The JSON did not fit: {problem}." if problem else None


def _csv_problem(rule: Rule, text: str) -> str | None:
    try:
        rows = list(csv.reader(measure.lines(text), skipinitialspace=True, strict=True))
    except csv.Error:
        rows = []
    if not rows:
        return "The reply was not valid CSV."
    width = rule.columns or len(rule.values) or max(len(rows[0]), 2)
    if rule.values and list(map(folded, rows.pop(0))) != list(map(folded, rule.values)):
        return "The first line was not the header."
    if any(len(row) != width for row in rows):
        return f"Not every line had {width} fields."
    return None if rows and rule.allows(len(rows)) else f"The reply had {len(rows)} data rows."


def _line_problem(rule: Rule, text: str) -> str | None:
    lines = enumerate(measure.lines(text) or [""], start=1)
    wrong = next((number for number, line in lines if not found(rule.text, line, whole=True)), None)
    return None if wrong is None else f"Line {wrong} had the wrong form."


_COUNTS: dict[str, Callable[[Rule, str], int]] = {
    "words": lambda _, text: len(measure.words(text)),
    "sentences": lambda _, text: len(measure.sentences(text)),
    "lines": lambda _, text: len(measure.lines(text)),
    "bullets": lambda _, text: len(measure.bullets(text)),
    "numbered": lambda _, text: len(measure.numbered(text)),
    "paragraphs": lambda _, text: len(measure.paragraphs(text)),
    "characters": lambda _, text: len(text),
    "highlights": lambda _, text: len(re.findall(r"\*[^\s*][^\n*]*\*", text)),
    "placeholders": lambda _, text: len(re.findall(r"\[[^\[\]\n]+\]", text)),
    "capital_words": lambda _, text: sum(word.isupper() for word in measure.words(text)),
    "sections": lambda rule, text: len(set(re.findall(re.escape(rule.text) + r" ?(\d+)", text))),
    "parts": lambda rule, text: len({part.strip() for part in text.split(rule.text)} - {""}),
    "frequency": lambda rule, text: occurrences(rule.text, text),
    "letter": lambda rule, text: text.lower().count(rule.text.lower()),
}
_TESTS: dict[str, Callable[[Rule, str], bool]] = {
    "one_of": _is_one_of,
    "starts_with": lambda rule, text: _starts(text, rule.text),
    "ends_with": lambda rule, text: _ends(text, rule.text),
    "paragraph_start": _paragraph_starts,
    "postscript": _has_postscript,
    "lowercase": lambda _, text: text == text.lower(),
    "uppercase": lambda _, text: text == text.upper(),
    "no_commas": lambda _, text: "," not in text and "，" not in text,
    "quoted": lambda _, text: len(text) > 2 and text[0] in '"“' and text[-1] in '"”',
    "title": lambda _, text: bool(re.search(r"<< ?[^\s<>][^\n<>]*>>", text)),
    "pattern": lambda rule, text: found(rule.text, measure.unfenced(text), whole=True),
}
_DIAGNOSES: dict[str, Callable[[Rule, str], str | None]] = {
    "include": lambda rule, text: _listed("It lacked", (v for v in rule.values if not occurrences(v, text))),
    "exclude": lambda rule, text: _listed("It used", (v for v in rule.values if occurrences(v, text))),
    "each_line": _line_problem,
    "json": _json_problem,
    "csv": _csv_problem,
}
