"""An answer that the server holds to the shape of a broken rule."""

from typing import Any

from core.constraints.json_data import parse_json, schema_problem
from core.constraints.shape import Shape, shape_for
from core.engine.context import Outcome, StepContext
from core.engine.replies.prose import answer
from core.memory.tattoo import Tattoo
from core.text.strings import storable_json


def form_schema(ctx: StepContext) -> dict[str, Any] | None:
    return shape.schema if (shape := _shape(ctx)) else None


def form(text: str, ctx: StepContext, tattoo: Tattoo) -> Outcome:
    """Write the data out in the rule's form. If the server ignored the schema, the reply stands as it is."""
    try:
        data = storable_json(parse_json(text))
        if (shape := _shape(ctx)) and not schema_problem(shape.schema, data):
            text = shape.write(data)
    except (ValueError, TimeoutError):
        pass
    return answer(text, ctx, tattoo)


def _shape(ctx: StepContext) -> Shape | None:
    return shape_for(ctx.state.setup.task.constraints, ctx.tattoo.answer)
