"""Asking what one sentence changes, in two forms. A prompt holds a bounded part of the state."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from core.engine.context import Outcome, StepContext
from core.engine.scope import Scope
from core.memory.tattoo import HUMAN
from core.plugins.declare import reply_kind
from core.text.json_reader import read_object
from core.text.strings import shorten
from tools.techniques.procedure.reuse import examples
from tools.techniques.procedure.state import Event, Ledger
from tools.techniques.procedure.updates import NOTHING, UNDO, UpdateError, Values, changes, checked, parse
from tools.techniques.shared.words import known_as, mentioned, sentence_words

ARROW = "=>"
_MOST_NAMES = 12
_OPENING = 6
"""The sentences at the start that change nothing may say what is counted, so every prompt has them."""
_BACKGROUND_CHARS = 400
_SIGNS = {"gains": "+", "loses": "-", "times": "*"}
_EFFECT = {"type": "string", "pattern": '^(same|undone|(gains|loses|times|becomes) [^"]{1,40})$'}
_EFFECT_ON_TEXT = {"type": "string", "pattern": '^(same|undone|becomes [^"]{1,40})$'}
_AMOUNT_WITH_UNIT = re.compile(r"[$€£]?(\d+(?:\.\d+)?)(?: [^\W\d]+)*")
_FENCED = re.compile(r"```(?:python)?(.*?)```", re.DOTALL)


def background(ledger: Ledger, ctx: Scope) -> str:
    """The story's opening remarks, and the notes that a person has added."""
    first = ledger.events[:_OPENING]
    start = next((event.number for event in first if event.undo != NOTHING), _OPENING + 1)
    # Once there are values, a sentence about one is a step even if it changed nothing, and would be redone.
    remarks = (one for one in first if one.number < start or not named_in(ledger, one))
    opening = " ".join(event.sentence for event in remarks if event.undo == NOTHING)
    notes = [one.text for one in ctx.tattoo.active if one.author == HUMAN]
    return " ".join((shorten(opening, _BACKGROUND_CHARS), *notes, *ctx.tattoo.notes.values())).strip()


def named_in(ledger: Ledger, event: Event | None) -> list[str]:
    return mentioned(ledger.values, sentence_words(event.sentence if event else "", ledger.locale))


def _lines(ledger: Ledger, ctx: Scope, *, look_back: bool) -> Iterator[str]:
    """From the most stable to the least. No value is shown, so a reading holds for any state."""
    event, before = ledger.current or Event(), ledger.previous
    if about := background(ledger, ctx):
        yield f"About: {about}"
    names, named, nearby = list(ledger.values), named_in(ledger, event), named_in(ledger, before)
    if len(names) > _MOST_NAMES:
        names = list(dict.fromkeys((*named, *nearby, *names)))[:_MOST_NAMES]
    yield f"Names: {', '.join(names) or 'none yet'}"
    for like in examples(ledger, event):
        yield f"Similar: {like.sentence} {ARROW} {like.update}"
    if look_back and before.update not in ("", NOTHING):
        # Shown the sentence before, a small model applies it again. Its names tell who "she" is.
        yield f"Last named: {', '.join(nearby)}" if named and nearby else f"Done: {before.sentence}"
    yield f"Now: {event.sentence}"


def _with_last_sentence(ledger: Ledger, ctx: Scope) -> dict[str, str]:
    """Between two names there is seldom a third, and one that is shown tends to be dragged in."""
    look_back = len(named_in(ledger, ledger.current)) < 2
    return {"question": "\n".join(_lines(ledger, ctx, look_back=look_back))}


def _sentence_alone(ledger: Ledger, ctx: Scope) -> dict[str, str]:
    """Later readers look back only if they must, so that all cannot copy from the same place."""
    named = named_in(ledger, ledger.current)
    return {"question": "\n".join(_lines(ledger, ctx, look_back=not named or _subjects(ledger) != named))}


def _subjects(ledger: Ledger) -> list[str]:
    """The names that the sentence gives, and any more that the first form changed."""
    readings = ledger.current.readings.values() if ledger.current else ()
    touched = [name for one in readings for name in changes(one, ledger.values, ledger.previous.undo)]
    return list(dict.fromkeys((*named_in(ledger, ledger.current), *touched)))


def _effects_schema(ledger: Ledger) -> dict[str, Any]:
    if not (names := _subjects(ledger)):
        return {"type": "object", "properties": {}, "additionalProperties": _EFFECT}
    properties = {n: _EFFECT_ON_TEXT if isinstance(ledger.values.get(n), str) else _EFFECT for n in names}
    return {"type": "object", "properties": properties, "required": names, "additionalProperties": False}


def with_reading(ledger: Ledger, ctx: StepContext, reading: str = "") -> Ledger:
    event = ledger.current or Event()
    return ledger.replace(
        current=event.replace(readings=event.readings | {ctx.name.rpartition(".")[2]: reading})
    )


@reply_kind(shows=_with_last_sentence, unusable=with_reading)
@reply_kind(name="reasoned_update", shows=_sentence_alone, unusable=with_reading)
def update(reply: str, ledger: Ledger, ctx: StepContext) -> Outcome:
    """The assignments stand alone, or after some reasoning."""
    marked = reply.rpartition(ARROW)[2]
    return noted(ledger, ctx, (_FENCED.findall(marked) or [marked])[-1].strip(" \n`*."))


@reply_kind(schema=_effects_schema, shows=_sentence_alone, unusable=with_reading)
def effects(reply: str, ledger: Ledger, ctx: StepContext) -> Outcome:
    """What happens to each name, as in {"Ana": "loses 5"}."""
    found = {} if re.fullmatch(r"\{\s*\}", reply) else read_object(reply)
    return noted(ledger, ctx, reply if found is None else _as_update(found, ledger.values))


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


def _common(ledger: Ledger) -> set[str]:
    """The words that the sentence with the first values said once for each of them."""
    opening = next((event for event in ledger.events if event.undo != NOTHING), Event())
    counts, names = Counter(sentence_words(opening.sentence, ledger.locale)), parse(opening.undo).body
    return {word for word, count in counts.items() if count >= len(names) > 1}


def noted(ledger: Ledger, ctx: StepContext, text: str) -> Outcome:
    """A reply that is no update agrees with nothing. Asking again in the same words would only repeat it."""
    words = sentence_words((ledger.current or Event()).sentence, ledger.locale)
    try:
        summary = reading = checked(text, ledger.values, ledger.previous.undo, words, _common(ledger))
    except UpdateError as error:
        summary, reading = f"Not an update, as {error}: {shorten(text, 200)}", ""
    return Outcome(ctx.tattoo.keep(with_reading(ledger, ctx, reading)), summary)
