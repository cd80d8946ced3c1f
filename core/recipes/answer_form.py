"""What a recipe asks of every answer: a schema, allowed labels, rules."""

from typing import Any

from pydantic import ConfigDict, Field, field_validator

from core.basics.frozen import Frozen
from core.constraints import Rule, infer_rules
from core.protocols.task import Task
from core.text.json_data import Schema, parse_json
from core.text.measure import folded
from core.text.strings import shorten

_DRESSING = "\"'*_`#. "


class AnswerForm(Frozen):
    model_config = ConfigDict(coerce_numbers_to_str=True, serialize_by_alias=True)

    json_schema: Schema | None = Field(default=None, alias="schema")
    model: str = ""
    """The plug-in's pydantic model that the schema came from, and whose validators also apply."""
    labels: tuple[str, ...] = ()
    rules: tuple[Rule, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.json_schema is not None or self.labels or self.rules)

    @field_validator("labels")
    @classmethod
    def _none_empty(cls, labels: tuple[str, ...]) -> tuple[str, ...]:
        if not all(label.strip() for label in labels):
            raise ValueError("one of the labels is empty")
        return labels

    @field_validator("rules", mode="before")
    @classmethod
    def _from_words(cls, given: Any) -> Any:
        rules: list[Any] = []
        for rule in given if isinstance(given, list | tuple) else [given]:
            if not (read := infer_rules(rule) if isinstance(rule, str) else (rule,)):
                raise ValueError(
                    f"no rule can check {shorten(rule, 60)!r}; "
                    'write it as a table such as {kind = "words", max = 40}, or as a check'
                )
            rules += read
        return rules

    @property
    def all_rules(self) -> tuple[Rule, ...]:
        rules = [Rule(kind="one_of", values=self.labels)] if self.labels else []
        if self.json_schema is not None:
            rules.append(Rule(kind="json", json_schema=self.json_schema or None))
        return (*rules, *self.rules)

    def put_to(self, task: Task) -> Task:
        """The task as if it had stated these rules itself."""
        if not (new := [rule for rule in self.all_rules if rule not in task.constraints]):
            return task
        wording = " ".join(text for rule in new if (text := rule.describe()) not in task.prompt)
        return task.replace(
            prompt=f"{task.prompt}\n\n{wording}".strip(), constraints=(*task.constraints, *new)
        )

    def label_in(self, answer: str) -> str | None:
        """The label that the answer is, whatever its case and dressing."""
        if answer.strip() in self.labels:
            return answer.strip()
        said = folded(answer).strip(_DRESSING)
        return next((label for label in self.labels if folded(label).strip(_DRESSING) == said), None)

    def parse(self, answer: str | None) -> Any:
        """The answer as JSON data, as its label, or else as it stands. None if it is not what was asked."""
        if answer is None or (self.json_schema is None and not self.labels):
            return answer
        try:
            return self.label_in(answer) if self.json_schema is None else parse_json(answer)
        except ValueError:
            return None
