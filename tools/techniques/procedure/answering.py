"""The two ends of a procedure: asking whether a task is one, and answering from the last values."""

from itertools import takewhile

from core.engine.context import StepContext
from core.plugins.declare import reply_kind
from core.protocols.task import Task
from core.text.strings import estimate_tokens, shorten
from tools.techniques.procedure.readings import background
from tools.techniques.procedure.state import Ledger
from tools.techniques.procedure.updates import NOTHING, shown
from tools.techniques.shared.story import story_of
from tools.techniques.shared.words import mentioned, sentence_words

_CLOSING = 3


def excerpt(task: Task) -> dict[str, str]:
    events, question = story_of(task)
    middle = len(events) // 2
    told = " ".join(shorten(event, 160) for event in events[middle : middle + 3])
    return {"question": f"Excerpt: {told}\nQuestion: {shorten(question or ''.join(events[-1:]), 200)}"}


def _last_values(ledger: Ledger, ctx: StepContext) -> dict[str, str]:
    question = story_of(ctx.task).question
    if not question:  # Then it is among the sentences that changed nothing, at the start or the end.
        closing = takewhile(lambda event: event.update == NOTHING, reversed(ledger.events[-_CLOSING:]))
        question = " ".join(reversed([event.sentence for event in closing])) or "What are the values now?"
    lines = {name: f"{name.replace('_', ' ')}: {shown(value)}" for name, value in ledger.values.items()}
    # A question that names nobody may need every value, so it gets them all, or else overflows.
    if estimate_tokens("\n".join(lines.values())) > ctx.recipe.options.num_ctx // 4 and (
        asked := mentioned(lines, sentence_words(question, ctx.task.locale))
    ):
        lines = {name: lines[name] for name in asked} | {
            "": f"({len(lines) - len(asked):,} more are not shown.)"
        }
    return {"question": question, "item": background(ledger, ctx), "value": "\n".join(lines.values())}


@reply_kind(shows=_last_values, answers=True)
def from_values(reply: str) -> str:
    return reply
