"""Function calls, by the rules of the Berkeley Function Calling Leaderboard's AST checker for Python."""

import json
import re
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field

from core.protocols.task import Score, Task
from core.text.json_data import parse_json
from tasksets.scorers.base import FORMAT_COLLAPSE, BaseGold, right, shown, wrong

_Accepted = dict[str, list[Any]]
"""The accepted values of each parameter. An empty string among them lets it be left out."""
_Call = tuple[str, dict[str, Any]]

# A parameter with no type is taken for a string, as BFCL takes its `any`.
_TYPES = {"integer": int, "number": float, "boolean": bool, "array": list, "object": dict}


def _calls_in(answer: str) -> list[_Call]:
    """Prose, and JSON of any other shape, calls nothing."""
    try:
        data = parse_json(answer)
        calls = [(one["name"], one["arguments"]) for one in (data if isinstance(data, list) else [data])]
    except (ValueError, TypeError, KeyError):
        return []
    return calls if all(isinstance(name, str) and isinstance(given, dict) for name, given in calls) else []


def _type_of(schema: Any) -> type:
    return _TYPES.get(str(schema.get("type")), str) if isinstance(schema, dict) else str


def _listed_type(accepted: list[Any], declared: type) -> type:
    """The accepted values may be of another type than the schema's, such as the name of a variable."""
    return next((type(value) for value in accepted if value != ""), declared)


def _loose(value: Any) -> Any:
    return re.sub(r"[ ,./\-_*^]", "", value).lower().replace("'", '"') if isinstance(value, str) else value


def _fits_record(given: Any, accepted: Any) -> bool:
    if not (isinstance(given, dict) and isinstance(accepted, dict)):
        return False
    listed = {key: values if isinstance(values, list) else [values] for key, values in accepted.items()}
    return all(_loose(value) in map(_loose, listed.get(key, ())) for key, value in given.items()) and all(
        key in given or "" in values for key, values in listed.items()
    )


def _fits_list(given: list[Any], accepted: list[Any], item: type | None) -> bool:
    typed = item is None or any(
        not isinstance(option, list) or {type(one) for one in given} <= {item, _listed_type(option, item)}
        for option in accepted
    )
    same = _fits_record if item is dict else lambda one, other: _loose(one) == _loose(other)
    options = [option for option in accepted if isinstance(option, list) or option == ""]
    return typed and any(len(option) == len(given) and all(map(same, given, option)) for option in options)


def _fits(value: Any, accepted: list[Any], schema: Any) -> bool:
    declared = _type_of(schema)
    listed = _listed_type(accepted, declared)
    given = float if declared is float and type(value) is int else type(value)
    if given not in (declared, listed):
        return False
    if listed is not declared:
        return value in accepted
    if declared is dict:
        return any(_fits_record(value, option) for option in accepted)
    if declared is list:
        return _fits_list(value, accepted, _type_of(schema["items"]) if "items" in schema else None)
    return _loose(value) in map(_loose, accepted)


def _problem(given: dict[str, Any], accepted: _Accepted, schema: Mapping[str, Any]) -> str:
    """The first thing wrong with a call's arguments, or nothing."""
    properties = schema.get("properties", {})
    needed = [*schema.get("required", ()), *(key for key, values in accepted.items() if "" not in values)]
    if missing := [key for key in needed if key not in given]:
        return f"lacks {missing[0]}"
    for key, value in given.items():
        if key not in properties or key not in accepted:
            return f"has the unexpected parameter {shown(key)}"
        if not _fits(value, accepted[key], properties[key]):
            return f"has {key} = {shown(repr(value))}; expected one of {shown(accepted[key])}"
    return ""


def _first_choice(accepted: Any) -> Any:
    if isinstance(accepted, list):
        return [_first_choice(item) for item in accepted]
    if not isinstance(accepted, dict):
        return accepted
    options = {key: values if isinstance(values, list) else [values] for key, values in accepted.items()}
    filled = {key: [value for value in values if value != ""] for key, values in options.items()}
    return {key: _first_choice(values[0]) for key, values in filled.items() if values}


class CallsGold(BaseGold):
    published: ClassVar[bool] = True
    kind: Literal["calls"] = "calls"
    calls: tuple[Annotated[dict[str, _Accepted], Field(min_length=1, max_length=1)], ...]
    """BFCL's `ground_truth`: each expected call under its function's name. Empty where none is expected."""

    @property
    def _expected(self) -> list[tuple[str, _Accepted]]:
        return [pair for call in self.calls for pair in call.items()]

    def grade(self, answer: str, task: Task) -> Score:
        if not answer.strip():
            return wrong("There is no answer.")
        left = _calls_in(answer)
        if self.calls and not left:
            return wrong(f"The reply calls nothing; expected {self._expected[0][0]}.", FORMAT_COLLAPSE)
        if len(left) != len(self.calls):
            return wrong(f"The number of calls is {len(left)}; expected {len(self.calls)}.")
        schemas = {function.name: function.parameters for function in task.functions}
        for name, accepted in self._expected:
            schema = schemas.get(name, {"properties": {key: {} for key in accepted}})
            # Servers that forbid dots in a name are sent underscores, which BFCL accepts from them.
            named = [call for call in left if call[0] in (name, name.replace(".", "_"))]
            problems = [_problem(given, accepted, schema) for _, given in named]
            if all(problems):
                return wrong(f"The call of {name} {problems[0] if problems else 'is missing'}.")
            left.remove(named[problems.index("")])
        return right("Every call is right." if self.calls else "The reply calls nothing, as expected.")

    def example(self) -> str:
        calls = [{"name": name, "arguments": _first_choice(accepted)} for name, accepted in self._expected]
        return json.dumps(calls, ensure_ascii=False) if calls else "None of the functions serves."

    def near_misses(self) -> list[str]:
        return [json.dumps([{"name": "something_else", "arguments": {}}] * (len(self.calls) or 1))]
