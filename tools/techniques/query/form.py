"""The query: the few things that a model may ask of the records."""

from typing import Literal, NamedTuple

from pydantic import Field, field_validator

from core.basics.frozen import Frozen
from tools.techniques.query.fields import LINE

Test = Literal["has", "lacks", "=", "!=", ">", ">=", "<", "<="]
Measure = Literal[
    "count", "distinct", "sum", "average", "max", "min", "values", "first", "last", "read", "program"
]
MOST_CONDITIONS = 4
MOST_TOP = 50


class Finding(NamedTuple):
    measure: Measure
    order: Literal["", "highest", "lowest", "all"] = ""
    """If set, the measure is taken for each group, and these are the groups to name."""

    @property
    def of_numbers(self) -> bool:
        return self.measure in ("sum", "average", "max", "min")

    @property
    def of_field(self) -> bool:
        return self.of_numbers or self.measure in ("distinct", "values")


# Plain phrases, since a person reads and edits the query.
FINDINGS = {
    "count": Finding("count"),
    "count distinct": Finding("distinct"),
    "count for each": Finding("count", "all"),
    "sum": Finding("sum"),
    "sum for each": Finding("sum", "all"),
    "average": Finding("average"),
    "average for each": Finding("average", "all"),
    "maximum": Finding("max"),
    "minimum": Finding("min"),
    "which is most frequent": Finding("count", "highest"),
    "which is least frequent": Finding("count", "lowest"),
    "which has the highest sum": Finding("sum", "highest"),
    "which has the lowest sum": Finding("sum", "lowest"),
    "which has the highest average": Finding("average", "highest"),
    "which has the lowest average": Finding("average", "lowest"),
    "which has the highest value": Finding("max", "highest"),
    "which has the lowest value": Finding("min", "lowest"),
    "list": Finding("values"),
    "first": Finding("first"),
    "last": Finding("last"),
    "explain": Finding("read"),
    "other": Finding("program"),
}


class Condition(Frozen):
    field: str = LINE
    """Empty until the model has pointed at one."""
    test: Test = "has"
    value: str


class Query(Frozen):
    find: str
    where: tuple[Condition, ...] = Field(default=(), max_length=MOST_CONDITIONS)
    of: str = ""
    """The field that is measured."""
    by: str = ""
    """The field that makes the groups."""
    top: int = Field(default=1, ge=1, le=MOST_TOP)

    @field_validator("find")
    @classmethod
    def _is_known(cls, find: str) -> str:
        if find not in FINDINGS:
            raise ValueError(f"choose from: {', '.join(FINDINGS)}")
        return find

    @property
    def finding(self) -> Finding:
        return FINDINGS[self.find]

    @property
    def text(self) -> str:
        return self.model_dump_json(exclude_defaults=True)

    def blanks(self) -> list[int | str | None]:
        """The fields still to choose, each in a fixed place: a condition's number, `of` or `by`."""
        empty = {at for at, condition in enumerate(self.where) if not condition.field}
        return [
            *(at if at in empty else None for at in range(MOST_CONDITIONS)),
            "of" if self.finding.of_field and not self.of else None,
            "by" if self.finding.order and not self.by else None,
        ]

    @property
    def is_complete(self) -> bool:
        return all(blank is None for blank in self.blanks())

    def filled(self, blank: int | str, field: str) -> "Query":
        if isinstance(blank, str):
            return self.replace(**{blank: field})
        where = (one.replace(field=field) if at == blank else one for at, one in enumerate(self.where))
        return self.replace(where=tuple(where))
