"""A second look at fields that are words. Where a text lacks one, a small model takes whatever is nearest."""

import json

from core.engine.context import Outcome, StepContext
from core.engine.scope import Scope
from core.memory.tattoo import Tattoo
from core.plugins.declare import item_source, reply_kind
from tools.filling.options import Odds
from tools.techniques.fill.flow import Worded, row_of, schema_of, takes_null
from tools.techniques.shared.yes_or_no import chance_of_yes

_UNLIKELY = 0.1


@item_source
def worded_field(worded: Worded, ctx: Scope) -> list[tuple[str, str]]:
    return list(worded.fields.items())


def _field(ctx: StepContext) -> dict[str, str]:
    name, value = ctx.item
    about = schema_of(ctx.task)["properties"][name].get("description") or name
    return {"question": row_of(ctx), "item": about, "value": value}


@reply_kind(for_each="worded_field", shows=_field, whole=False, odds=True)
def field_verdict(reply: str, odds: Odds, ctx: StepContext, tattoo: Tattoo) -> Outcome:
    (name, value), chance, schema = ctx.item, round(chance_of_yes(reply, ctx), 4), schema_of(ctx.task)
    tattoo = tattoo.keep(Odds(chances=odds.chances | {name: chance}))
    said = f"{chance:.0%} for {name}: {value}"
    nullable = takes_null(schema["properties"][name])
    if chance >= _UNLIKELY or (name in schema.get("required", ()) and not nullable):
        return Outcome(tattoo, said)
    record = json.loads(ctx.answer) | {name: None}
    kept = {key: one for key, one in record.items() if nullable or key != name}
    return Outcome(
        tattoo.answered(json.dumps(kept, ensure_ascii=False)), f"{said}. It is left out.", attempt=True
    )
