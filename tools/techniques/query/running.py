"""Running a query over every record, and putting its result into words."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from core.text.strings import counted, shorten
from tools.techniques.query.fields import LINE, number_in
from tools.techniques.query.filters import Source
from tools.techniques.query.form import MOST_TOP, Measure, Query
from tools.techniques.query.records import Record

_CITED = 3
_MOST_VALUES = 200


@dataclass(frozen=True)
class Result:
    answer: str
    working: str
    cited: Sequence[Record]


@dataclass(slots=True)
class _Tally:
    """All that any measure needs of one group."""

    count: int = 0
    total: Decimal = Decimal(0)
    extreme: Decimal | None = None
    cited: list[Record] = field(default_factory=list)

    def add(self, record: Record, number: Decimal | None, measure: Measure) -> None:
        self.count += 1
        if number is not None and measure in ("max", "min"):
            if self.extreme is None or (number > self.extreme if measure == "max" else number < self.extreme):
                self.extreme, self.cited = number, [record]
            return
        self.total += number or 0
        if measure == "last":
            self.cited = [record]
        elif len(self.cited) < (1 if measure == "first" else _CITED):
            self.cited.append(record)

    def value(self, measure: Measure) -> Decimal:
        if measure in ("sum", "average"):
            return self.total / (self.count if measure == "average" else 1)
        return Decimal(self.count) if self.extreme is None else self.extreme


def run_query(query: Query, source: Source, total: int) -> Result:
    finding, measure = query.finding, query.finding.measure
    key = query.by if finding.order else query.of if measure in ("distinct", "values") else ""
    group_of = source.reader(key) if key else None
    value_of = source.reader(query.of) if finding.of_numbers else None
    groups: dict[str, _Tally] = defaultdict(_Tally)
    matched = 0
    for record in source.matching(query.where):
        matched += 1
        number = number_in(value_of(record), source.task.locale) if value_of else None
        name = group_of(record) if group_of else "all"
        if name and (number is not None or not value_of):
            groups[name].add(record, number, measure)

    noun = "row" if source.columns else "line"
    working = [f"{matched:,} of {counted(total, noun)} match: {_conditions(query)}."]
    if not query.where:
        working = [f"Over all {counted(total, noun)}."]
    if lacking := matched - sum(tally.count for tally in groups.values()):
        working.append(f"Left out, for having no such value: {lacking:,}.")
    if not groups:
        return Result(
            "0" if measure in ("count", "distinct", "sum") and not finding.order else "none",
            " ".join(working),
            [],
        )
    answer, detail, cited = _ranking(query, groups) if finding.order else _overall(query, groups)
    working += [detail, _citation(cited, source)]
    return Result(answer, " ".join(filter(None, working)), cited)


def _overall(query: Query, groups: dict[str, _Tally]) -> tuple[str, str, list[Record]]:
    measure, tallies = query.finding.measure, list(groups.values())
    detail = f"Took the {query.find} of '{query.of}'." if query.finding.of_field else ""
    if measure in ("distinct", "values"):
        cited = [tally.cited[0] for tally in tallies[:_CITED]]
        return str(len(groups)) if measure == "distinct" else _listed(list(groups)), detail, cited
    if measure in ("first", "last"):
        return shorten(tallies[0].cited[0].text, 500), "", tallies[0].cited
    return _figure(tallies[0].value(measure)), detail, tallies[0].cited


def _ranking(query: Query, groups: dict[str, _Tally]) -> tuple[str, str, list[Record]]:
    measure, order = query.finding
    values = {name: tally.value(measure) for name, tally in groups.items()}
    ranked = sorted(values, key=lambda name: values[name], reverse=order != "lowest")
    figures = [f"{shorten(name, 80)} ({_figure(values[name])})" for name in ranked[: _MOST_VALUES + 1]]
    what = f"{measure} of '{query.of}'" if query.of else measure
    cited = groups[ranked[0]].cited
    if order == "all":
        return _listed(figures, len(ranked)), f"Took the {what} by '{query.by}'.", cited
    last = values[ranked[: query.top][-1]]
    winners = [name for at, name in enumerate(ranked) if at < query.top or values[name] == last]
    tie = " It is a tie." * (len(winners) > query.top)
    shown = ", ".join(figures[: min(len(winners), MOST_TOP) + 1])
    return _listed(winners), f"The {order} {what} by '{query.by}': {shown}.{tie}", cited


def _listed(values: list[str], count: int = 0) -> str:
    more = max(count, len(values)) - _MOST_VALUES
    text = ", ".join(shorten(value, 200) for value in values[:_MOST_VALUES])
    return f"{text} and {more:,} more" if more > 0 else text


def _figure(number: Decimal) -> str:
    """Exact, unless a division made it endless."""
    text = f"{number:f}"
    places = max(4, 3 - number.adjusted())
    return f"{number:.{places}f}" if len(text.partition(".")[2]) > 12 else text


def _conditions(query: Query) -> str:
    return ", ".join(
        f"{'' if one.field == LINE else one.field + ' '}{one.test} '{one.value}'" for one in query.where
    )


def _citation(cited: Sequence[Record], source: Source) -> str:
    documents = source.task.documents
    places = [
        f"{documents[one.document - 1].name}:{one.line}" if len(documents) > 1 else str(one.line)
        for one in cited
    ]
    return f"See line{'s' * (len(places) > 1)} {', '.join(places)}."
