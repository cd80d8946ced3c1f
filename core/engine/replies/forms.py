"""An answer that the server holds to the shape of a broken rule."""

from typing import Any

from core.constraints.json_data import parse_json, schema_problem
from core.constraints.shape import Shape, shape_for
from core.engine.replies.prose import answer
from core.engine.work import Outcome, Work
from core.tattoo import Tattoo
from core.text import storable_json


def form_schema(work: Work) -> dict[str, Any] | None:
    return shape.schema if (shape := _shape(work)) else None


def form(text: str, work: Work, tattoo: Tattoo) -> Outcome:
    """Write the data out in the rule's form. If the server ignored the schema, the reply stands as it is."""
    try:
        data = storable_json(parse_json(text))
        if (shape := _shape(work)) and not schema_problem(shape.schema, data):
            text = shape.write(data)
    except (ValueError, TimeoutError):
        pass
    return answer(text, work, tattoo)


def _shape(work: Work) -> Shape | None:
    return shape_for(work.state.setup.task.constraints, work.tattoo.answer)
