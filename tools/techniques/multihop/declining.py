"""A small model answers from whatever it is shown, so it is not left to say that the notes fall short.

Two signs must agree: words of the question that no passage has, and the model's No to a plain question.
Either alone would also throw out right answers.
"""

from core.engine.context import Outcome, StepContext
from core.engine.scope import Scope
from core.memory.tattoo import State, Tattoo
from core.plugins.declare import reply_kind
from tools.retrieval.words import content_terms
from tools.techniques.shared.yes_or_no import chance_of_yes

NOT_TOLD = "The documents do not tell."
_MOST_MISSING = 1 / 8


class Cited(State):
    ids: tuple[str, ...] = ()
    """The notes that the answer rests on."""


def strays(ctx: Scope) -> bool:
    """Whether much of the question is in none of the passages that were found."""
    asked = content_terms(ctx.task.without_rules(ctx.goal))
    found = content_terms(" ".join(a.text for a in ctx.tattoo.assertions))
    return len(asked - found) > _MOST_MISSING * len(asked)


def _sources(cited: Cited, ctx: Scope) -> dict[str, str]:
    notes = (a.text for a in ctx.tattoo.active if a.id in cited.ids or a.kept)
    return {"item": "\n".join(notes), "question": ctx.task.without_rules(ctx.goal)}


def _unchanged(cited: Cited) -> Cited:
    return cited


@reply_kind(shows=_sources, whole=False, odds=True, unusable=_unchanged)
def told_or_not(reply: str, ctx: StepContext, tattoo: Tattoo) -> Outcome:
    said = f"{(chance := chance_of_yes(reply, ctx)):.0%} that the cited passages tell the answer."
    return Outcome(tattoo, said, verdict=None if chance >= 0.5 else "fail")
