"""The model points at each field that a query still lacks."""

from typing import Any

from core.basics.errors import UnusableReplyError
from core.constraints.json_data import record_of
from core.engine.context import Outcome, StepContext
from core.engine.scope import Scope
from core.memory.tattoo import Tattoo
from core.plugins.declare import item_source, reply_kind
from core.text.json_reader import read_object
from core.text.numbers import read_numbers
from tools.techniques.query.fields import LINE, Field, number_in
from tools.techniques.query.form import MOST_TOP
from tools.techniques.query.notes import Prepared, narrowed_query, structure_of, wish_of, with_query

# "The most" is often taken for a quantity, so the number of records is offered as one.
_RECORDS = Field(name="how many records there are", examples=(), numeric=True)
_AS_COUNT = {
    "sum": "count",
    "sum for each": "count for each",
    "which has the highest sum": "which is most frequent",
    "which has the lowest sum": "which is least frequent",
    "which has the highest value": "which is most frequent",
    "which has the lowest value": "which is least frequent",
}


@item_source(name="query_blank")
def blanks(tattoo: Tattoo) -> list[int | str | None]:
    return found[1].blanks() if (found := narrowed_query(tattoo)) else []


def choices(tattoo: Tattoo, blank: int | str) -> dict[str, Field]:
    """The fields that may fill a blank, by what the model would write for each."""
    assertion, query = narrowed_query(tattoo) or (None, None)
    if not (assertion and query):
        return {}
    fields = [field for field in Prepared.of(assertion).fields if field.examples and field.name != query.of]
    if isinstance(blank, int):
        numeric = number_in(query.where[blank].value) is not None
        fields = [field for field in fields if field.numeric == numeric]
    elif blank == "of" and query.finding.of_numbers:
        fields = [field for field in fields if field.numeric and not field.part]
    else:  # A small model picks the question's own word, so no field may only repeat a condition.
        said = {one.value.casefold() for one in query.where}
        fields = [
            field for field in fields if not said.issuperset(map(str.casefold, field.examples))
        ] or fields
    if blank == "of" and query.find in _AS_COUNT:
        fields.append(_RECORDS)
    if structure_of(tattoo).columns:
        return {field.name: field for field in fields}
    # A slot has no name that means anything, but the model knows an address or a user in a line.
    named: dict[str, Field] = {}
    for field in fields:
        labels = (field.name.removesuffix(f" in {LINE}"),) if field.part else (field.shown, *field.examples)
        named[next((one for one in labels if one and one not in named), field.name)] = field
    return named


def _sizes(ctx: Scope) -> list[int]:
    """How many groups the question could be asking for."""
    found = narrowed_query(ctx.tattoo)
    if not found or ctx.item != "by" or found[1].finding.order == "all":
        return []
    filtered = {n.value for one in found[1].where for n in read_numbers(one.value)}
    numbers = {n.value for n in read_numbers(ctx.task.prompt, ctx.task.locale, prose=True)} - filtered
    return sorted(int(n) for n in numbers if n.denominator == 1 and 1 < n <= MOST_TOP)


def _field_schema(ctx: Scope) -> dict[str, Any]:
    top = {"how_many": {"enum": [1, *sizes]}} if (sizes := _sizes(ctx)) else {}
    return record_of({"choice": {"enum": list(choices(ctx.tattoo, ctx.item))}} | top)


def _menu(ctx: Scope) -> dict[str, str]:
    found = narrowed_query(ctx.tattoo)
    assert found
    line, query = Prepared.of(found[0]).line, found[1]
    lines = [f"One line of the log: {line}"] if line else []
    for label, field in choices(ctx.tattoo, ctx.item).items():
        others = ", ".join([one for one in field.examples if one != label][:1])
        lines.append(f"- {label} (like {others})" if others and (field.part or not line) else f"- {label}")
    if isinstance(ctx.item, int):
        need = f"has to be compared with {query.where[ctx.item].value}"
    elif ctx.item == "of" and query.finding.of_numbers:
        need = "is the quantity to measure"
    else:
        need = f"is the {wish_of(ctx.tattoo).thing}"
    more = ' Give as "how_many" the number of them that the question asks for.' * bool(_sizes(ctx))
    return {"value": "\n".join(lines), "item": f"Which of these {need}?{more}"}


def _has_choices(ctx: Scope) -> bool:
    return bool(choices(ctx.tattoo, ctx.item))


@reply_kind(name="query_field", schema=_field_schema, shows=_menu, takes=_has_choices, for_each="query_blank")
def read_choice(reply: str, ctx: StepContext, tattoo: Tattoo) -> Outcome:
    answer, found = read_object(reply, ("choice",)) or {}, narrowed_query(tattoo)
    field = choices(tattoo, ctx.item).get(str(answer.get("choice")))
    if not (field and found):
        raise UnusableReplyError('"choice" was not one of those listed')
    query = found[1]
    query = (
        query.replace(find=_AS_COUNT[query.find]) if field == _RECORDS else query.filled(ctx.item, field.name)
    )
    if answer.get("how_many") in _sizes(ctx):
        query = query.replace(top=int(answer["how_many"]))
    return Outcome(with_query(tattoo, found[0], query), query.text)
