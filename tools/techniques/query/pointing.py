"""The model points at each field that a query still lacks."""

from typing import Any

from core.basics.errors import UnusableReplyError
from core.engine.context import Outcome, StepContext
from core.engine.scope import Scope
from core.memory.tattoo import Tattoo
from core.plugins.declare import item_source, reply_kind
from core.text.json_data import record_of
from core.text.json_reader import read_object
from tools.techniques.query.fields import LINE, Field, number_in
from tools.techniques.query.notes import Prepared, Wish, narrowed_query, structure_of, with_query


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
    if structure_of(tattoo).columns:
        return {field.name: field for field in fields}
    # A slot has no name that means anything, but the model knows an address or a user in a line.
    named: dict[str, Field] = {}
    for field in fields:
        labels = (field.name.removesuffix(f" in {LINE}"),) if field.part else (field.shown, *field.examples)
        named[next((one for one in labels if one and one not in named), field.name)] = field
    return named


def _field_schema(ctx: Scope) -> dict[str, Any]:
    return record_of({"choice": {"enum": list(choices(ctx.tattoo, ctx.item))}})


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
    else:
        wish = Wish.of(found[0])
        name = wish.measured if ctx.item == "of" else wish.group
        need = f"is the {name or 'thing that the question asks about'}"
    return {"value": "\n".join(lines), "item": f"Which of these {need}?"}


def _has_choices(ctx: Scope) -> bool:
    return bool(choices(ctx.tattoo, ctx.item))


@reply_kind(name="query_field", schema=_field_schema, shows=_menu, takes=_has_choices, for_each="query_blank")
def read_choice(reply: str, ctx: StepContext, tattoo: Tattoo) -> Outcome:
    answer, found = read_object(reply, ("choice",)) or {}, narrowed_query(tattoo)
    field = choices(tattoo, ctx.item).get(str(answer.get("choice")))
    if not (field and found):
        raise UnusableReplyError('"choice" was not one of those listed')
    query = found[1].filled(ctx.item, field.name)
    return Outcome(with_query(tattoo, found[0], query), query.text)
