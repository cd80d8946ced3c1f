"""The model's part: it says what to find and in which records, and then points at the fields."""

from typing import Any, get_args

from pydantic import ValidationError

from core.basics.errors import UnusableReplyError
from core.basics.frozen import explain
from core.constraints.json_data import record_of
from core.engine.context import Outcome, StepContext
from core.engine.scope import Scope
from core.memory.tattoo import Tattoo
from core.plugins.declare import condition, item_source, reply_kind
from core.text.json_reader import read_object
from core.text.numbers import read_numbers
from tools.techniques.query.fields import LINE, Field, number_in
from tools.techniques.query.form import FINDINGS, MOST_CONDITIONS, MOST_TOP, Query, Test
from tools.techniques.query.notes import (
    Prepared,
    latest,
    narrowed_query,
    structure_of,
    with_query,
    without,
)

_TEXT = {"type": "string", "minLength": 1, "maxLength": 60}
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


@condition
def is_table(tattoo: Tattoo) -> bool:
    return bool(structure_of(tattoo).columns)


@condition
def needs_query(ctx: Scope) -> bool:
    """There is none, or a person has changed something other than the query since it was run."""
    query = latest(ctx.tattoo, "query")
    return query is None or (ctx.progress.edited and Prepared.of(query).ran == query.text)


def _object(**properties: Any) -> dict[str, Any]:
    return record_of(properties)


def _query_schema(ctx: Scope) -> dict[str, Any]:
    if columns := structure_of(ctx.tattoo).columns:
        one = _object(field={"enum": list(columns)}, test={"enum": list(get_args(Test))}, value=_TEXT)
    else:
        one = _object(
            test={"enum": [test for test in get_args(Test) if test not in ("=", "!=")]}, value=_TEXT
        )
    return _object(
        find={"enum": list(FINDINGS)}, where={"type": "array", "items": one, "maxItems": MOST_CONDITIONS}
    )


def _structure(ctx: Scope) -> dict[str, str]:
    found = latest(ctx.tattoo, "structure")
    return {"value": found.text if found else ""}


@reply_kind(name="query", schema=_query_schema, shows=_structure, solves=True)
def read_plan(reply: str, ctx: StepContext, tattoo: Tattoo) -> Outcome:
    found = read_object(reply, ("find",)) or {}
    try:
        where = [one | {"value": str(one["value"]).strip()} for one in found.get("where") or ()]
        query = Query.model_validate({"find": found.get("find"), "where": where})
    except ValidationError as error:
        raise UnusableReplyError(explain(error)) from None
    except (TypeError, KeyError):
        raise UnusableReplyError('each condition needs a "test" and a "value"') from None
    columns = structure_of(tattoo).columns
    if unknown := [one.field for one in query.where if one.field not in (LINE, *columns)]:
        raise UnusableReplyError(f"there is no field '{unknown[0]}'")
    conditions = (
        one.replace(field="") if one.field == LINE and one.test[0] in "<>" else one
        for one in query.where
        if one.value.strip("* ")
    )
    query = query.replace(where=tuple(dict.fromkeys(conditions)))
    return Outcome(without(tattoo, "query").add(query.text, ctx.name, kind="query"), query.text)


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
    # A slot has no name that means anything, but the model knows an address or a user when it sees one.
    named: dict[str, Field] = {}
    for field in fields:
        labels = (field.name.removesuffix(f" in {LINE}"),) if field.part else field.examples
        named[next((one for one in labels if one not in named), field.name)] = field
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
    return _object(choice={"enum": list(choices(ctx.tattoo, ctx.item))}, **top)


def _menu(ctx: Scope) -> dict[str, str]:
    lines = []
    for label, field in choices(ctx.tattoo, ctx.item).items():
        others = ", ".join([one for one in field.examples if one != label][:1])
        place = (
            f"{field.name}; " if label != field.name and field.name.startswith(("after ", "before ")) else ""
        )
        lines.append(f"- {label} ({place}like {others})" if others else f"- {label}")
    found = narrowed_query(ctx.tattoo)
    assert found
    query = found[1]
    if isinstance(ctx.item, int):
        need = f"has to be compared with {query.where[ctx.item].value}"
    elif ctx.item == "of" and query.finding.of_numbers:
        need = "is the quantity to measure"
    else:
        need = "is the kind of thing that the question asks for"
    more = ' Give as "how_many" the number of them that it asks for.' * bool(_sizes(ctx))
    return {"value": "\n".join(lines), "item": f"{need}?{more}"}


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
