"""Where a value is in a row: a column's name, or a JMESPath expression such as `answers[0].text`."""

import functools
import re
from collections.abc import Iterator
from string import ascii_uppercase
from typing import Any

import jmespath
from jmespath.functions import Functions, signature

from tasksets.files.row import Row, column_name, parsed

_HEAD = re.compile(r"\w+(?=[.\[])")


class _Functions(Functions):
    """What layouts need beyond JMESPath's own functions."""

    @signature({"types": ["array"]}, {"types": ["array"]})
    def _func_zip(self, left: list[Any], right: list[Any]) -> list[list[Any]]:
        return [list(pair) for pair in zip(left, right, strict=True)]

    @signature({"types": ["array"]}, {"types": []})
    def _func_letter(self, labels: list[Any], key: Any) -> str | None:
        """A for the first of the labels, B for the second, and so on."""
        letters = dict(zip(map(str, labels), ascii_uppercase, strict=False))
        if key not in (None, "") and str(key) not in letters:
            raise ValueError(f"the answer {key!r} is none of the options {', '.join(letters)}")
        return letters.get(str(key))

    @signature({"types": ["array"]}, {"types": ["array", "null"]})
    def _func_pick(self, lists: list[Any], places: list[Any] | None) -> list[Any]:
        """From pairs of a name and a list, the items at pairs of a name and an index, where there are any."""
        named = dict(lists)
        return [named[name][index] for name, index in places or () if index < len(named.get(name, ()))]

    @signature({"types": []}, {"types": ["string"]})
    def _func_matches(self, value: Any, name: str) -> bool:
        """Whether a value has one of a few named forms. A path holds no pattern, which could run for long."""
        return isinstance(value, str) and bool(re.fullmatch(_FORMS[name], value.strip()))


_FORMS = {"letter": r"[A-Ja-j]", "number": r"[-+$€£]?\d[\d.,]*", "question": r"(?s).{3,}[?？.。]"}
_OPTIONS = jmespath.Options(custom_functions=_Functions())


def as_path(name: str, columns: set[str]) -> str:
    """What the user typed as an expression. A column's own name comes first, however it is spelt."""
    if column_name(name) in columns or not (head := _HEAD.match(name)):
        return f'"{column_name(name)}"'
    return f'"{column_name(head[0])}"{name[head.end() :]}'


@functools.lru_cache(maxsize=256)
def _compiled(path: str) -> Any:
    try:
        return jmespath.compile(path)
    except (ValueError, RecursionError):
        raise ValueError(f"{path} is neither a column nor a path such as answers[0].text") from None


def value_at(path: str, row: Row) -> Any:
    """None where there is nothing. Raises ValueError."""
    expression = _compiled(path)
    if expression.parsed["type"] == "field":
        return row.cells.get(expression.parsed["value"])
    try:
        return expression.search({name: parsed(cell) for name, cell in row.cells.items()}, _OPTIONS)
    except (jmespath.exceptions.JMESPathError, TypeError, LookupError):
        names = " or ".join(sorted(columns_in(path)))
        raise ValueError(f"its {names} is not of the expected shape") from None


@functools.lru_cache(maxsize=256)
def columns_in(path: str) -> frozenset[str]:
    """The columns that an expression reads."""
    return frozenset(_roots(_compiled(path).parsed))


def _roots(node: dict[str, Any]) -> Iterator[str]:
    if node["type"] == "field":
        yield node["value"]
    # In these, all that follows the first part looks inside its result.
    nested = node["type"].endswith(("projection", "subexpression", "index_expression", "pipe"))
    for child in node["children"][: 1 if nested else None]:
        if isinstance(child, dict):
            yield from _roots(child)
