"""A rule of form as a JSON Schema. The model fills the schema in, and Python writes the reply out.

A server can hold a model to a schema, but not to "three lines" or "CSV".
"""

import csv
import io
import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from core.constraints.check import broken_rules
from core.constraints.rule import Rule
from core.text.json_data import record_of
from core.text.measure import LIST_MARKS
from tools.techniques.shared.grammar import string_pattern

Schema = dict[str, Any]

_LONGEST_VALUE = 300
_MOST_ITEMS = 40
_TEXT: Schema = {"type": "string", "minLength": 1, "maxLength": _LONGEST_VALUE}
_CELL: Schema = {"anyOf": [_TEXT, {"type": "number"}]}
_LIST: Schema = {"type": "array", "items": _CELL, "maxItems": _MOST_ITEMS}
_ANY_VALUE: Schema = {"anyOf": [*_CELL["anyOf"], {"type": "boolean"}, _LIST]}
_PLAIN_KEYWORDS = {"type", "properties", "required", "items", "enum", "minItems", "maxItems", "description"}
_LINE_BREAK = re.compile(r"(?:\\s[*+]|\\r\?)?(?:(?<!\^)\\n|\n)[*+]?(?:\\s[*+])?")
_LABEL = re.compile(r"[^\W\d][\w ]{0,40}(?=:)")


@dataclass(frozen=True)
class Shape:
    schema: Schema
    write: Callable[[Any], str]
    """From data that fits the schema to the reply."""


def shape_for(rules: Sequence[Rule], answer: str | None) -> Shape | None:
    """The shape of a rule that the answer breaks, taking rules of data before rules of layout."""
    broken = [rule for rule in broken_rules(rules, answer or "") if not rule.guessed]
    if any(rule.kind == "json" for rule in broken):
        return _json([rule for rule in rules if rule.kind == "json"])
    makers = (_table, _labelled_lines, _choice, _matching, _items, _enough_words)
    return next((shape for make in makers for rule in broken if (shape := make(rule))), None)


def _array(item: Schema, rule: Rule) -> Schema:
    least = min(rule.min or 1, _MOST_ITEMS)
    return {"type": "array", "items": item, "minItems": least, "maxItems": min(rule.max or 99, _MOST_ITEMS)}


def _json(rules: Sequence[Rule]) -> Shape | None:
    stated: Schema = {}
    for rule in rules:
        stated |= rule.json_schema or {}
    if not _is_plain(stated):
        return None
    keys = [key for rule in rules for key in rule.values]
    known = stated.get("properties", {})
    if stated.get("type") == "array":
        schema = stated
    elif fields := dict.fromkeys((*keys, *stated.get("required", ()), *known)):
        schema = record_of({key: known.get(key) or _ANY_VALUE for key in fields})
    else:
        return None
    return Shape(schema, lambda data: json.dumps(data, ensure_ascii=False))


def _is_plain(schema: object) -> bool:
    """Whether every server can turn this schema into a grammar."""
    return (
        isinstance(schema, dict)
        and set(schema) <= _PLAIN_KEYWORDS
        and all(map(_is_plain, schema.get("properties", {}).values()))
        and ("items" not in schema or _is_plain(schema["items"]))
    )


def _table(rule: Rule) -> Shape | None:
    if rule.kind != "csv" or not rule.values:
        return None

    def write(data: Any) -> str:
        out = io.StringIO()
        rows = ([_as_text(row[name]).strip(", ") for name in rule.values] for row in data["rows"])
        csv.writer(out, lineterminator="\n").writerows([rule.values, *rows])
        return out.getvalue().strip()

    return Shape(record_of({"rows": _array(record_of(dict.fromkeys(rule.values, _CELL)), rule)}), write)


def _labelled_lines(rule: Rule) -> Shape | None:
    """A pattern of several lines that each open with `label:`."""
    if rule.kind != "pattern":
        return None
    lines = _LINE_BREAK.split(re.sub(r"^(?:\(\?[a-z]+\))?\^?", "", rule.text))
    labels = [found[0] for line in lines if (found := _LABEL.match(line))]
    if not 1 < len(set(labels)) == len(lines):
        return None
    return Shape(
        record_of(dict.fromkeys(labels, _ANY_VALUE)),
        lambda data: "\n".join(f"{label}: {_as_text(data[label])}" for label in labels),
    )


def _as_text(value: object) -> str:
    return ", ".join(map(str, value)) if isinstance(value, list) else " ".join(str(value).split())


def _choice(rule: Rule) -> Shape | None:
    if rule.kind != "one_of":
        return None
    return Shape(record_of({"answer": {"type": "string", "enum": list(rule.values)}}), lambda d: d["answer"])


def _matching(rule: Rule) -> Shape | None:
    if rule.kind not in ("pattern", "each_line") or not (pattern := string_pattern(rule.text)):
        return None
    line = {"type": "string", "pattern": pattern}
    if rule.kind == "pattern":
        return Shape(record_of({"answer": line}), lambda data: data["answer"])
    return Shape(record_of({"lines": _array(line, rule)}), lambda data: "\n".join(data["lines"]))


def _items(rule: Rule) -> Shape | None:
    if rule.kind not in (*LIST_MARKS, "sentences") or (rule.min or 0) < 2:
        return None

    def write(data: Any) -> str:
        items = [re.sub(r"^(?:[-*•]|\d+[.)]) ", "", _as_text(item)) for item in data[rule.kind]]
        if rule.kind == "sentences":
            return " ".join(item if item[-1:] in ".!?" else f"{item}." for item in items)
        return "\n".join(LIST_MARKS[rule.kind].format(number) + item for number, item in enumerate(items, 1))

    return Shape(record_of({rule.kind: _array(_TEXT, rule)}), write)


def _enough_words(rule: Rule) -> Shape | None:
    """No upper bound is forced, since that would cut a sentence short."""
    if rule.kind != "words" or not 2 < (least := rule.min or 0) <= _MOST_ITEMS:
        return None
    text = {"type": "string", "pattern": string_pattern(rf"(\S+ ){{{least - 1},99}}\S+")}
    return Shape(record_of({"text": text}), lambda data: data["text"])
