"""One task as a file gives it, and the names that its columns may have."""

import json
import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, Self

from core.text.strings import storable_json

# Where a row has two names for one column, the earlier wins.
COLUMNS = {
    "prompt": ("prompt", "question", "input", "problem", "query", "instruction", "task", "messages"),
    "system_prompt": ("system_prompt", "system_message"),
    "answer": (
        "answer", "expected_answer", "target", "expected", "final_answer", "correct_answer", "answers",
        "gold", "ground_truth", "expected_output", "output", "ideal", "label", "solution", "answer_key",
        "expected_calls", "tool_calls",
    ),
    "id": ("id", "task_id", "key"),
    "category": ("category", "subject"),
    "scorer": ("scorer",),
    "tolerance": ("tolerance",),
    "aliases": ("aliases",),
    "choices": ("choices", "options"),
    "keywords": ("keywords", "scoring_keywords"),
    "negative_patterns": ("negative_patterns",),
    "conclusion_required": ("conclusion_required",),
    "schema": ("schema", "json_schema"),
    "constraints": ("constraints", "rules"),
    "reference": ("reference",),
    "documents": ("documents", "document", "document_path", "docs", "doc"),
    "context": ("context", "passage"),
    "gold_passages": ("gold_passages", "gold_evidence_text"),
    "assertions": ("assertions",),
    "search_results": ("search_results",),
    "instruction_id_list": ("instruction_id_list",),
    "kwargs": ("kwargs",),
    "functions": ("functions", "function", "tools"),
    "tool_choice": ("tool_choice",),
    "promptfoo_checks": ("promptfoo_checks",),
}  # fmt: skip
FIELD_OF = {name: field for field, names in COLUMNS.items() for name in names}
_RANK = {name: rank for rank, name in enumerate(FIELD_OF)}
_JSON = re.compile(r'\s*(?:\{\s*["}]|\[\s*["\[\]{])')


class SkipError(Exception):
    """The task cannot be scored as its authors meant. It is skipped by name, not scored in part."""


@lru_cache(maxsize=1024)
def column_name(heading: str) -> str:
    """`Expected Answer`, `expected-answer` and `expectedAnswer` are all `expected_answer`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", unicodedata.normalize("NFC", heading))
    # promptfoo marks its own columns with two underscores.
    return "__" * heading.lstrip().startswith("__") + "_".join(re.findall(r"[^\W_]+", spaced)).lower()


def is_blank(value: Any) -> bool:
    return value is None or value == [] or (isinstance(value, str) and not value.strip())


def parsed(value: Any) -> Any:
    """The list or object that a cell holds as JSON, or else the cell."""
    if isinstance(value, str) and _JSON.match(value):
        with suppress(ValueError, RecursionError):
            return storable_json(json.loads(value))
    return value


def _holds_objects(value: Any) -> bool:
    if isinstance(value, str):
        return bool(re.match(r'[\s\[]*\{\s*"', value))
    return isinstance(value[0] if isinstance(value, list) and value else value, dict)


@dataclass
class Row:
    place: str
    """For messages: `line 3` or `task 3`."""
    cells: dict[str, Any]
    implied_scorer: str = ""
    """The one that its layout calls for, unless the user names another."""

    @classmethod
    def of(cls, place: str, pairs: Iterable[tuple[Any, Any]]) -> Self:
        """Raises ValueError if two columns with one name disagree."""
        cells: dict[str, Any] = {}
        no_calls: dict[str, Any] = {}
        for heading, value in pairs:
            name = column_name(str(heading))
            if is_blank(value):
                if value == [] and name in COLUMNS["answer"]:
                    no_calls[name] = value
                continue
            if name in cells and name in FIELD_OF and cells[name] != value:
                raise ValueError(f"{place} has two columns called {name}")
            cells[name] = value
        # Beside functions, an empty list is an answer: to call none.
        return cls(place, no_calls | cells if cells.keys() & COLUMNS["functions"] else cells)

    def with_cells(self, cells: dict[str, Any]) -> Self:
        return replace(self, cells=self.cells | cells)

    @cached_property
    def sources(self) -> dict[str, str]:
        """For each field that this row has, the name that it has it under."""
        names = sorted(self.cells.keys() & FIELD_OF.keys(), key=_RANK.__getitem__, reverse=True)
        # A column called `tools` or `function` may well hold a note, and no schema.
        return {FIELD_OF[n]: n for n in names if FIELD_OF[n] != "functions" or _holds_objects(self.cells[n])}

    def source(self, column: str) -> str | None:
        return self.sources.get(column)

    def get(self, column: str) -> Any:
        return self.cells[name] if (name := self.sources.get(column)) else None

    def text(self, column: str) -> str:
        value = self.get(column)
        return "" if value is None else as_text(value)

    def data(self, column: str) -> Any:
        """A structured value, which a table holds as JSON in a cell."""
        value = self.get(column)
        if isinstance(value, str) and _JSON.match(value):
            try:
                return json.loads(value)
            except (ValueError, RecursionError) as error:
                raise ValueError(f"{self.source(column)} is not valid JSON ({error})") from None
        return value

    def items(self, column: str, *, split: bool = True) -> list[Any]:
        """A list, or one item. A table may also put `|` between the items."""
        value = self.data(column)
        if isinstance(value, str) and split:
            return [item.strip() for item in value.split("|") if item.strip()]
        return [] if value is None else value if isinstance(value, list) else [value]


def as_text(value: Any) -> str:
    return value.strip() if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
