"""A constraint as data, and its wording."""

import json
from typing import Any, Literal, Self

from pydantic import ConfigDict, Field, field_validator, model_validator

from core.basics.frozen import Frozen
from core.text.json_data import Schema
from core.text.patterns import valid_pattern

Kind = Literal[
    "words", "sentences", "lines", "bullets", "numbered", "paragraphs", "characters",
    "highlights", "placeholders", "capital_words", "sections", "parts", "frequency", "letter",
    "include", "exclude", "one_of", "starts_with", "ends_with", "paragraph_start", "postscript",
    "lowercase", "uppercase", "no_commas", "quoted", "title", "pattern", "each_line", "json", "csv",
]  # fmt: skip

# The fields that a wording names are the fields that its kind needs. `(s)` follows the amount.
_WORDING: dict[Kind, str] = {
    "words": "Write {amount} word(s).",
    "sentences": "Write {amount} sentence(s).",
    "lines": "Write {amount} line(s).",
    "bullets": 'Write {amount} bullet point(s), each on its own line starting with "- ".',
    "numbered": 'Write {amount} numbered item(s), each on its own line, starting from "1. ".',
    "paragraphs": "Write {amount} paragraph(s), with a blank line between paragraphs.",
    "characters": "Write {amount} character(s).",
    "highlights": "Highlight {amount} phrase(s) with asterisks, as in *this phrase*.",
    "placeholders": "Include {amount} placeholder(s) in square brackets, such as [name].",
    "capital_words": "Write {amount} word(s) all in capital letters.",
    "sections": 'Write {amount} section(s), each headed "{text}" and its number.',
    "parts": "Write {amount} different part(s), with {text} between them.",
    "frequency": 'Use "{text}" {amount} time(s).',
    "letter": 'Use the character "{text}" {amount} time(s).',
    "include": "Include {values}.",
    "exclude": "Do not use {values}.",
    "one_of": "Reply with only one of these: {values}.",
    "starts_with": 'Start with "{text}".',
    "ends_with": 'End with "{text}" and write nothing after it.',
    "paragraph_start": 'Start paragraph {index} with "{text}".',
    "postscript": 'Add a postscript that starts with "{text}".',
    "lowercase": "Use only lowercase letters.",
    "uppercase": "Use only capital letters.",
    "no_commas": "Do not use commas.",
    "quoted": "Put the whole reply in double quotation marks.",
    "title": "Include a title in double angle brackets, such as <<title>>.",
    "pattern": "Make the whole reply match the pattern {text}",
    "each_line": "Make every line match the pattern {text}",
    "json": "Reply with only JSON",
    "csv": "Reply with only CSV",
}
_OPTIONAL = {"json": {"values", "json_schema"}, "csv": {"values", "amount", "columns"}}


class Rule(Frozen):
    """One constraint, as in `Rule(kind="words", max=40)` or `Rule(kind="exclude", values=("very",))`."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    kind: Kind
    min: int | None = Field(default=None, ge=0)
    max: int | None = Field(default=None, ge=0)
    """Inclusive bounds on whatever the kind counts. For `csv`, the rows below the header."""
    text: str = ""
    values: tuple[str, ...] = ()
    """Words or options. For `json`, the required keys; for `csv`, the header."""
    index: int | None = Field(default=None, ge=1)
    columns: int | None = Field(default=None, ge=1)
    json_schema: Schema | None = None
    wording: str = ""
    """Said in place of the standard sentence. A small model cannot act on a bare pattern."""
    guessed: bool = False
    """It was picked out of a prompt, where it may be a part of some pasted text and no order at all."""

    @model_validator(mode="before")
    @classmethod
    def _shorthands(cls, data: Any) -> Any:
        if isinstance(data, dict) and "exactly" in data:
            rest = {key: value for key, value in data.items() if key != "exactly"}
            return rest | {"min": data["exactly"], "max": data["exactly"]}
        return data

    @field_validator("values", mode="before")
    @classmethod
    def _one_or_many(cls, values: Any) -> Any:
        return (values,) if isinstance(values, str) else values

    @model_validator(mode="after")
    def _fits_its_kind(self) -> Self:
        for name in ("amount", "text", "values", "index", "columns", "json_schema"):
            given = bool(self.amount if name == "amount" else getattr(self, name))
            needed = f"{{{name}}}" in _WORDING[self.kind]
            label = "min, max or exactly" if name == "amount" else name
            if needed and not given:
                raise ValueError(f"a {self.kind} rule needs {label}")
            if given and not needed and name not in _OPTIONAL.get(self.kind, ()):
                raise ValueError(f"a {self.kind} rule takes no {label}")
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError("min is above max")
        if not all(value.strip() for value in self.values):
            raise ValueError("one of the values is empty")
        if self.kind in ("pattern", "each_line"):
            valid_pattern(self.text)
        return self

    @property
    def amount(self) -> str:
        """The bounds in words, or nothing."""
        if self.max is None:
            return "" if self.min is None else f"at least {self.min}"
        if self.min == self.max:
            return f"exactly {self.max}"
        return f"between {self.min} and {self.max}" if self.min else f"at most {self.max}"

    def allows(self, count: int) -> bool:
        return (self.min or 0) <= count and (self.max is None or count <= self.max)

    def describe(self) -> str:
        """The rule as a short instruction."""
        if self.wording:
            return self.wording
        values = ", ".join(f'"{value}"' for value in self.values)
        wording = _WORDING[self.kind]
        if self.kind == "json":
            wording += " with the keys {values}" * bool(values)
            wording += " that fits this schema: {schema}" if self.json_schema else "."
        if self.kind == "csv":
            wording += ", under the header {header}" * bool(values)
            wording += f", with {self.columns} columns" * bool(self.columns)
            wording += ", in {amount} data row(s)." if self.amount else "."
        last = self.min if self.max is None else self.max
        return wording.replace("(s)", "" if last == 1 else "s").format(
            amount=self.amount,
            text=self.text,
            values=values,
            index=self.index,
            header=",".join(self.values),
            schema=json.dumps(self.json_schema),
        )
