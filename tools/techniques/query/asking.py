"""The model says what the question wants, and then which records count."""

from typing import Any, get_args

from pydantic import ValidationError

from core.basics.errors import UnusableReplyError
from core.basics.frozen import explain
from core.constraints.json_data import record_of
from core.engine.context import Outcome, StepContext
from core.engine.scope import Scope
from core.memory.tattoo import Tattoo
from core.plugins.declare import condition, reply_kind
from core.text.json_reader import read_object
from tools.techniques.query.fields import LINE
from tools.techniques.query.form import FINDINGS, MOST_CONDITIONS, Query, Test
from tools.techniques.query.notes import Prepared, Wish, latest, structure_of, wish_of, without

_TEXT = {"type": "string", "minLength": 1, "maxLength": 60}


@condition
def is_table(tattoo: Tattoo) -> bool:
    return bool(structure_of(tattoo).columns)


@condition
def needs_wish(ctx: Scope) -> bool:
    """There is none, or a person has changed something other than the query since it was run."""
    if query := latest(ctx.tattoo, "query"):
        return ctx.progress.edited and Prepared.of(query).ran == query.text
    return latest(ctx.tattoo, "wish") is None


@condition
def needs_conditions(tattoo: Tattoo) -> bool:
    return latest(tattoo, "wish") is not None and latest(tattoo, "query") is None


_WISH = record_of(
    {
        "thing": _TEXT,
        "find": {"enum": list(FINDINGS)},
        "only": {"type": "array", "items": _TEXT, "maxItems": MOST_CONDITIONS},
    }
)


@reply_kind(name="query_wish", schema=_WISH, solves=True)
def read_wish(reply: str, ctx: StepContext, tattoo: Tattoo) -> Outcome:
    """With no restriction, the query needs no second call, in which the model would invent one."""
    found = read_object(reply, ("find",)) or {}
    try:
        wish = Wish.model_validate({key: found[key] for key in Wish.model_fields if key in found})
        query = Query(find=wish.find)
    except ValidationError as error:
        raise UnusableReplyError(explain(error)) from None
    text = f"{wish.find}: {wish.thing}" + f", only: {'; '.join(wish.only)}" * bool(wish.only)
    tattoo = without(tattoo, "wish", "query").add(text, ctx.name, kind="wish", data=wish)
    return Outcome(tattoo if wish.only else tattoo.add(query.text, ctx.name, kind="query"), text)


def _conditions_schema(ctx: Scope) -> dict[str, Any]:
    tests = list(get_args(Test))
    if columns := structure_of(ctx.tattoo).columns:
        one = record_of({"field": {"enum": list(columns)}, "test": {"enum": tests}, "value": _TEXT})
    else:
        one = record_of({"test": {"enum": [t for t in tests if t not in ("=", "!=")]}, "value": _TEXT})
    # A restriction such as "from 10 to 20" takes two.
    most = min(len(wish_of(ctx.tattoo).only) + 1, MOST_CONDITIONS)
    return record_of({"where": {"type": "array", "items": one, "maxItems": most}})


def _structure(ctx: Scope) -> dict[str, str]:
    found = latest(ctx.tattoo, "structure")
    return {"value": found.text if found else "", "item": "; ".join(wish_of(ctx.tattoo).only)}


@reply_kind(name="query", schema=_conditions_schema, shows=_structure, solves=True)
def read_conditions(reply: str, ctx: StepContext, tattoo: Tattoo) -> Outcome:
    found = read_object(reply, ("where",)) or {}
    try:
        where = [one | {"value": str(one["value"]).strip()} for one in found["where"] or ()]
        query = Query.model_validate({"find": wish_of(tattoo).find, "where": where})
    except ValidationError as error:
        raise UnusableReplyError(explain(error)) from None
    except (TypeError, KeyError):
        raise UnusableReplyError('"where" must list conditions, each with a "test" and a "value"') from None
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
