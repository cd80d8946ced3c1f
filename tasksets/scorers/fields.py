"""Several named values, compared field by field, and JSON that must fit a schema."""

import json
import re
from typing import Any, Literal

from pydantic import Field, JsonValue

from core.protocols.task import Score, Task
from core.text.answers import normal_text, numbers_in, plain, stated_answer
from core.text.json_data import Schema, parse_json, schema_problem
from tasksets.scorers.base import FORMAT_COLLAPSE, BaseGold, right, shown, wrong
from tasksets.scorers.number import NumberGold

_MISSING = object()
_VALUE_END = re.compile(r"[;\n]|\.\s|,\s*(?:and )?[^\W\d][\w ]{0,30}[:=]| and [^\W\d][\w ]{0,30}[:=]")
_VALUE_CHARS = 300


def embedded_json(answer: str) -> Any:
    """The JSON in a reply, even with prose around it. None if there is none."""
    fenced = answer.split("```")[1::2][-1:]
    spans = [answer[answer.find(start) : answer.rfind(end) + 1] for start, end in ("{}", "[]")]
    for text in (answer, *(f"```{block}```" for block in fenced), *sorted(spans, key=len, reverse=True)):
        try:
            data = parse_json(text)
        except ValueError:
            continue
        if isinstance(data, dict | list):
            return data
    return None


def _key(name: str) -> str:
    return normal_text(name.replace("_", " ")) or name


def _labelled(name: str, answer: str) -> Any:
    """The value after the last `name: ` or `name = `, preferring the stated answer."""
    label = re.escape(name.replace("_", " ")).replace(r"\ ", "[ _]")
    for text in (plain(stated_answer(answer) or ""), plain(answer)):
        labels = list(re.finditer(rf"(?<!\w)(?<![-+*/] ){label}[\"']? ?(?:[:=]| is\b) *", text, re.I))
        if labels:
            return _VALUE_END.split(text[labels[-1].end() :][:_VALUE_CHARS])[0].split("=")[-1]
    return _MISSING


class FieldsGold(BaseGold):
    """The answer is a JSON object, or text such as `x = 3, y = 4` or `name: value` lines."""

    kind: Literal["fields"] = "fields"
    fields: dict[str, JsonValue] = Field(min_length=1)
    aliases: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    """Other accepted spellings of a field's value, by field."""
    tolerance: float = Field(default=0, ge=0)
    partial: bool = True
    """Score the share of right fields. Otherwise one wrong field scores 0."""

    def _same(self, given: Any, expected: Any, locale: str) -> bool:
        if isinstance(expected, dict):
            return isinstance(given, dict) and all(
                self._same(given.get(key, _MISSING), value, locale) for key, value in expected.items()
            )
        if isinstance(expected, list):
            items = given.split(",") if isinstance(given, str) else given
            if not isinstance(items, list) or len(items) != len(expected):
                return False
            return all(self._same(item, one, locale) for item, one in zip(items, expected, strict=True))
        if given is _MISSING or isinstance(given, dict | list):
            return False
        if isinstance(expected, int | float) and not isinstance(expected, bool):
            text = re.sub(r"\((?!or\b)[^()]*\)", "", str(given))
            numbers = numbers_in(text, locale if isinstance(given, str) else "")
            gold = NumberGold(value=expected, tolerance=self.tolerance)
            return bool(numbers) and all(map(gold.accepts, numbers))
        one, other = (value if isinstance(value, str) else json.dumps(value) for value in (given, expected))
        return normal_text(one) == normal_text(other)

    def grade(self, answer: str, task: Task) -> Score:
        data = embedded_json(answer)
        record = {_key(name): value for name, value in data.items()} if isinstance(data, dict) else {}
        given = {
            name: record.get(_key(name), _MISSING) if record else _labelled(name, answer)
            for name in self.fields
        }
        if all(value is _MISSING for value in given.values()):
            return wrong(f"The answer gives none of the fields {shown(', '.join(given))}.", FORMAT_COLLAPSE)
        problems = []
        for name, value in self.fields.items():
            forms = (value, *self.aliases.get(name, ()))
            if not any(self._same(given[name], form, task.locale) for form in forms):
                said = "missing" if given[name] is _MISSING else shown(given[name])
                problems.append(f"{name} is {said}, expected {shown(value)}")
        if not problems:
            return right("Every field is right.")
        good = len(self.fields) - len(problems)
        reason = f"{good} of {len(self.fields)} fields are right: {'; '.join(problems[:3])}."
        return Score(value=good / len(self.fields) if self.partial else 0, reason=reason)

    def example(self) -> str:
        return json.dumps(self.fields, ensure_ascii=False)

    def near_misses(self) -> list[str]:
        return [json.dumps(dict.fromkeys(self.fields, "something else"))]


class SchemaGold(BaseGold):
    kind: Literal["schema"] = "schema"
    json_schema: Schema
    reference: str | None = None

    def grade(self, answer: str, task: Task) -> Score:
        try:
            problem = schema_problem(self.json_schema, parse_json(answer))
        except ValueError:
            return wrong("The answer is not valid JSON from start to end.", FORMAT_COLLAPSE)
        return wrong(f"The JSON does not fit the schema: {problem}.") if problem else right("The JSON fits.")

    def example(self) -> str | None:
        return self.reference

    def near_misses(self) -> list[str]:
        return ["{}", "[]"]
