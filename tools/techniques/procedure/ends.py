"""The two ends of a procedure: telling whether a task is one, and answering from the last values."""

import functools
from itertools import islice, takewhile

from core.engine.context import Outcome, StepContext
from core.engine.scope import Scope
from core.memory.tattoo import Tattoo
from core.plugins.declare import condition, reply_kind
from core.protocols.task import Task
from core.text.json_reader import read_object
from core.text.strings import shorten
from tools.techniques.procedure import journal
from tools.techniques.procedure.journal import Event
from tools.techniques.procedure.readings import background
from tools.techniques.procedure.stepping import MOST_EVENTS, moved_on
from tools.techniques.procedure.updates import NOTHING, shown
from tools.techniques.shared.story import story_of
from tools.techniques.shared.words import is_number, mentioned, name_words, sentence_words

_FEWEST_EVENTS = 20  # A shorter story fits one program, which costs far less.
_SAMPLED = 60
_LONGEST_SOURCE = 2_000_000
_MOST_VALUES = 100
_CLOSING = 3
_KINDS = ("changes", "other")
_KIND = {"type": "object", "properties": {"kind": {"enum": list(_KINDS)}}, "required": ["kind"]}


@condition
def many_events(task: Task) -> bool:
    """Many sentences, most with a number or largely in words already used. It is only a reason to ask."""
    # Several documents are rarely one row of events, and asking costs a call.
    if task.documents[1:] or any(len(document.text) > _LONGEST_SOURCE for document in task.documents):
        return False
    events = story_of(task).events
    return _FEWEST_EVENTS <= len(events) <= MOST_EVENTS and _repetitive(events[:_SAMPLED])


@functools.lru_cache(maxsize=16)
def _repetitive(events: tuple[str, ...]) -> bool:
    seen: set[str] = set()
    alike = 0
    for event in events:
        words = {word for word in name_words(event) if word[0].isalnum()}
        alike += any(map(is_number, words)) or 2 * len(words & seen) >= len(words)
        seen |= words
    return 2 * alike > len(events)


@condition(fixed=True)
def loops_suffice(ctx: Scope) -> bool:
    """Each sentence takes a loop, and half a story gives no answer."""
    return len(story_of(ctx.task).events) <= ctx.recipe.budget.loops


@condition
def has_values(tattoo: Tattoo) -> bool:
    return any(one.kind == journal.VALUE for one in tattoo.assertions)


def _sample(task: Task) -> dict[str, str]:
    events, question = story_of(task)
    middle = len(events) // 2
    told = " ".join(shorten(event, 160) for event in events[middle : middle + 3])
    return {"question": f"Excerpt: {told}\nQuestion: {shorten(question or ''.join(events[-1:]), 200)}"}


@reply_kind(schema=_KIND, shows=_sample)
def procedure_or_not(reply: str, ctx: StepContext) -> Outcome:
    if (read_object(reply, ["kind"]) or {}).get("kind") != _KINDS[0]:
        return Outcome(ctx.tattoo, "It is no procedure.")
    return moved_on(ctx, ctx.tattoo, ["It is a procedure."])


def _last_values(ctx: StepContext) -> dict[str, str]:
    values, question = journal.values_of(ctx.tattoo), story_of(ctx.task).question
    if not question:  # Then it is among the sentences that changed nothing, at the start or the end.
        closing = takewhile(
            lambda e: e.update == NOTHING, map(Event.of, journal.latest(ctx.tattoo, _CLOSING))
        )
        question = " ".join(reversed([event.sentence for event in closing])) or "What are the values now?"
    asked = mentioned(values, sentence_words(question, ctx.task.locale))
    chosen = set(islice(dict.fromkeys((*asked, *values)), _MOST_VALUES))
    lines = [f"{name.replace('_', ' ')}: {shown(value)}" for name, value in values.items() if name in chosen]
    if left_out := len(values) - len(chosen):
        lines.append(f"({left_out:,} more are not shown.)")
    return {"question": question, "item": background(ctx), "value": "\n".join(lines)}


@reply_kind(shows=_last_values, answers=True)
def from_values(reply: str) -> str:
    return reply
