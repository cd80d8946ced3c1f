"""An answer that the server holds to the shape of a broken rule."""

from contextlib import suppress
from typing import Any

from core.constraints.guesses import are_guessed
from core.engine.context import StepContext
from core.engine.scope import Scope
from core.plugins.declare import condition, reply_kind
from core.text.json_data import parse_json, schema_problem
from core.text.strings import storable_json
from tools.techniques.rules.shape import Shape, shape_for


def form_schema(ctx: StepContext) -> dict[str, Any] | None:
    return shape.schema if (shape := _shape(ctx)) else None


@reply_kind(schema=form_schema, answers=True)
def form(reply: str, ctx: StepContext) -> str:
    """Write the data out in the rule's form. If the server ignored the schema, the reply stands as it is."""
    with suppress(ValueError, TimeoutError):
        data = storable_json(parse_json(reply))
        if (shape := _shape(ctx)) and not schema_problem(shape.schema, data):
            reply = shape.write(data)
    return reply


@condition
def has_shape(ctx: Scope) -> bool:
    return _shape(ctx) is not None


@condition
def doubts_a_guess(ctx: Scope) -> bool:
    """All that is against the answer is a rule that was picked out of the prompt."""
    return ctx.progress.verdict == "fail" and not ctx.edited and are_guessed(ctx.task.constraints)


def _shape(ctx: Scope) -> Shape | None:
    return shape_for(ctx.task.constraints, ctx.tattoo.answer)
