"""Asking what one sentence changes, in two forms. A prompt holds a bounded part of the state."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from core.engine.context import Outcome, StepContext
from core.engine.scope import Scope
from core.memory.tattoo import HUMAN
from core.plugins.declare import reply_kind
from core.text.json_reader import read_object
from core.text.strings import shorten
from tools.techniques.procedure import journal, precedents
from tools.techniques.procedure.journal import ARROW, Event
from tools.techniques.procedure.updates import NOTHING, UNDO, UpdateError, Values, changes, checked
from tools.techniques.shared.words import known_as, mentioned, sentence_words

_MOST_NAMES = 12
_OPENING = 6
"""The sentences at the start that change nothing may say what is counted, so every prompt has them."""
_BACKGROUND_CHARS = 400
_SIGNS = {"gains": "+", "loses": "-", "times": "*"}
_EFFECT = {"type": "string", "pattern": '^(same|undone|(gains|loses|times|becomes) [^"]{1,40})$'}
_EFFECT_ON_TEXT = {"type": "string", "pattern": '^(same|undone|becomes [^"]{1,40})$'}
_AMOUNT_WITH_UNIT = re.compile(r"[$€£]?(\d+(?:\.\d+)?)(?: [^\W\d]+)*")
_FENCED = re.compile(r"```(?:python)?(.*?)```", re.DOTALL)


def current(ctx: Scope) -> Event:
    assertion = journal.pending(ctx.tattoo)
    return Event.of(assertion) if assertion else Event()


def background(ctx: Scope) -> str:
    """The story's opening remarks, and the notes that a person has added."""
    events = (Event.of(one) for one in ctx.tattoo.assertions if one.kind == journal.EVENT)
    remarks = (one for one in islice(events, _OPENING) if one.source != "unread" and one.undo == NOTHING)
    opening = " ".join(event.sentence for event in remarks)
    notes = [one.text for one in ctx.tattoo.active if one.author == HUMAN and one.kind == "note"]
    return " ".join((shorten(opening, _BACKGROUND_CHARS), *notes, *ctx.tattoo.notes.values())).strip()


def _named(ctx: Scope, values: Values) -> list[str]:
    return mentioned(values, sentence_words(current(ctx).sentence, ctx.task.locale))


def _lines(ctx: StepContext, *, look_back: bool) -> Iterator[str]:
    """From the most stable to the least. No value is shown, so a reading holds for any state."""
    event, values, before = current(ctx), journal.values_of(ctx.tattoo), journal.previous(ctx.tattoo)
    if about := background(ctx):
        yield f"About: {about}"
    names, nearby = list(values), mentioned(values, sentence_words(before.sentence, ctx.task.locale))
    if len(names) > _MOST_NAMES:
        names = list(dict.fromkeys((*_named(ctx, values), *nearby, *names)))[:_MOST_NAMES]
    yield f"Names: {', '.join(names) or 'none yet'}"
    for like in precedents.examples(event.sentence, journal.kept_events(ctx.tattoo), values, ctx.task.locale):
        yield f"Similar: {like.sentence} {ARROW} {like.update}"
    if look_back and before.update not in ("", NOTHING):
        # Shown the sentence before, a small model applies it again. Its names tell who "she" is.
        yield (
            f"Last named: {', '.join(nearby)}"
            if _named(ctx, values) and nearby
            else f"Done: {before.sentence}"
        )
    yield f"Now: {event.sentence}"


def _with_last_sentence(ctx: StepContext) -> dict[str, str]:
    return {"question": "\n".join(_lines(ctx, look_back=True))}


def _sentence_alone(ctx: StepContext) -> dict[str, str]:
    """Later readers look back only if they must, so that all cannot copy from the same place."""
    named = _named(ctx, journal.values_of(ctx.tattoo))
    return {"question": "\n".join(_lines(ctx, look_back=not named or _subjects(ctx) != named))}


def _subjects(ctx: StepContext) -> list[str]:
    """The names that the sentence gives, and any more that the first form changed."""
    values, undo = journal.values_of(ctx.tattoo), journal.previous(ctx.tattoo).undo
    touched = [name for one in current(ctx).readings.values() for name in changes(one, values, undo)]
    return list(dict.fromkeys((*_named(ctx, values), *touched)))


def _effects_schema(ctx: StepContext) -> dict[str, Any]:
    if not (names := _subjects(ctx)):
        return {"type": "object", "properties": {}, "additionalProperties": _EFFECT}
    values = journal.values_of(ctx.tattoo)
    properties = {name: _EFFECT_ON_TEXT if isinstance(values.get(name), str) else _EFFECT for name in names}
    return {"type": "object", "properties": properties, "required": names, "additionalProperties": False}


@reply_kind(shows=_with_last_sentence)
def update(reply: str, ctx: StepContext) -> Outcome:
    return _assignments(reply, ctx)


@reply_kind(shows=_sentence_alone)
def reasoned_update(reply: str, ctx: StepContext) -> Outcome:
    return _assignments(reply, ctx)


def _assignments(reply: str, ctx: StepContext) -> Outcome:
    """They stand alone, or after some reasoning."""
    marked = reply.rpartition(ARROW)[2] if ARROW in reply else reply
    text = (_FENCED.findall(marked) or [marked])[-1]
    return _noted(ctx, text.strip(" \n`*."))


@reply_kind(schema=_effects_schema, shows=_sentence_alone)
def effects(reply: str, ctx: StepContext) -> Outcome:
    """What happens to each name, as in {"Ana": "loses 5"}."""
    found = {} if re.fullmatch(r"\{\s*\}", reply) else read_object(reply)
    return _noted(ctx, reply if found is None else _as_update(found, journal.values_of(ctx.tattoo)))


def _as_update(found: dict[str, Any], values: Values) -> str:
    """All effects take place at once, so that two names can trade values."""
    sources = {}
    for key, effect in found.items():
        name = known_as(key, values) or "_".join(key.split())
        verb, _, rest = str(effect).strip().partition(" ")
        amount = plain[1] if (plain := _AMOUNT_WITH_UNIT.fullmatch(rest)) else rest
        if verb == "undone":
            return UNDO
        if verb == "gains" and not _is_expression(f"0 + ({amount})", values):  # A thing, not an amount.
            verb = "becomes"
        if verb in _SIGNS:
            sources[name] = f"{name if name in values else 0} {_SIGNS[verb]} ({amount})"
        elif verb == "becomes":
            sources[name] = amount if _is_expression(amount, values) else json.dumps(rest, ensure_ascii=False)
        elif verb != "same":
            return json.dumps(found, ensure_ascii=False)
    return f"{', '.join(sources)} = {', '.join(sources.values())}" if sources else NOTHING


def _is_expression(text: str, values: Values) -> bool:
    try:
        return bool(checked(f"_0 = {text}", values, NOTHING))
    except UpdateError:
        return False


def _noted(ctx: StepContext, text: str) -> Outcome:
    """A reply that is no update agrees with nothing. Asking again in the same words would only repeat it."""
    tattoo, entry, event = ctx.tattoo, journal.pending(ctx.tattoo), current(ctx)
    try:
        words = sentence_words(event.sentence, ctx.task.locale)
        summary = reading = checked(text, journal.values_of(tattoo), journal.previous(tattoo).undo, words)
    except UpdateError as error:
        summary, reading = f"Not an update, as {error}: {shorten(text, 200)}", ""
    readings = event.readings | {ctx.name: reading}
    return Outcome(tattoo.annotate(entry.id, Event(readings=readings)) if entry else tattoo, summary)
