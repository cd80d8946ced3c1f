"""Prose replies. A small model reasons best in prose, so Python takes the structure out afterwards."""

from core.engine.context import StepContext
from core.memory.tattoo import Tattoo
from core.plugins.declare import reply_kind
from core.text.strings import shorten
from core.text.working import calculations, claims_in, conclusion
from tools.techniques.shared.form import stays_whole, system_sets_form

_MOST_CLAIMS = 6
_MOST_CALCULATIONS = 12
_MOST_QUESTIONS = 3


@reply_kind(answers=True)
def proposal(reply: str, ctx: StepContext, tattoo: Tattoo) -> Tattoo:
    """The working becomes assertions, and the conclusion the answer."""
    if stays_whole(reply, ctx.task):
        return tattoo.answered(reply)
    lines = claims_in(reply)
    questions = dict.fromkeys((*tattoo.open_questions, *(line for line in lines if line.endswith("?"))))
    asked = [question for question in questions if question not in ctx.task.prompt]
    tattoo = tattoo.replace(open_questions=tuple(asked[: max(_MOST_QUESTIONS, len(tattoo.open_questions))]))
    if not ctx.task.assertions:  # Claims under review are not mixed with remarks on them.
        tattoo = working(reply, ctx, tattoo)
    return tattoo.answered(reply if system_sets_form(ctx) else conclusion(reply))


def _without_rules(ctx: StepContext) -> dict[str, str]:
    """Told the form of the reply, a model skips the working."""
    text = ctx.goal if "goal" in ctx.turn.stage.sees else ctx.task.prompt
    return {"question": ctx.task.without_rules(text).strip()}


@reply_kind(shows=_without_rules)
def working(reply: str, ctx: StepContext, tattoo: Tattoo) -> Tattoo:
    """The calculations, or else the last statements, become assertions."""
    statements = [line for line in claims_in(reply) if not line.endswith("?")]
    for line in calculations(statements)[-_MOST_CALCULATIONS:] or statements[-_MOST_CLAIMS:]:
        tattoo = tattoo.propose(line, ctx.name)
    return tattoo


@reply_kind
def note(reply: str, tattoo: Tattoo) -> Tattoo:
    """Free comment, kept as the critique."""
    return tattoo.replace(critique=shorten(reply, 600))
