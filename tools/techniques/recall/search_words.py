"""The model names other words for a task's subject, and Python searches the memory by them."""

from core.engine.context import StepContext
from core.memory.tattoo import Tattoo
from core.plugins.declare import reply_kind
from core.text.strings import shorten

_LONGEST = 300


def _gist(ctx: StepContext) -> dict[str, str]:
    """Of a long task only the end, where the question usually is, so that the call stays short."""
    return {"question": ctx.task.without_rules(ctx.task.prompt).strip()[-_LONGEST:]}


@reply_kind(shows=_gist, whole=False)
def search_words(reply: str, tattoo: Tattoo) -> Tattoo:
    return tattoo.replace(search_words=shorten(reply, _LONGEST))
