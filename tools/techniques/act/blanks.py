"""A call that waits for an id or address. A small model knows what to call long before it knows on what.

So the call is kept. The model looks the value up and picks among what is found, and Python makes the call
once for each.
"""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from core.basics.errors import UnusableReplyError
from core.engine.context import Outcome, StepContext, room_for
from core.events.tool_call import ToolCall
from core.plugins.declare import reply_kind
from core.text.json_data import record_of
from core.text.json_reader import read_object
from core.text.strings import shorten
from tools.techniques.act.guesses import ADDRESS, Guess, is_address, names_in
from tools.techniques.act.results import unwrapped
from tools.techniques.act.state import Blank, Proposal, Work

_MOST_CHOICES = 40
_SHOWN_CHARS = 40
_DATE = re.compile(r"\d{4}-\d\d-\d\d")


def with_blank(calls: Sequence[Proposal], argument: str, guess: str, work: Work) -> Work:
    """With those of the calls that hold the guess set aside, in place of an earlier try at them."""
    held = tuple(call for call in calls if guess in map(str, call.arguments.values()))
    others = [one for one in work.waiting if one.argument != argument]
    return (
        work.replace(waiting=(*others, Blank(calls=held, argument=argument, guess=guess))) if held else work
    )


def after_finding(call: ToolCall, work: Work) -> Work:
    """With the waiting call filled in, or with the records that the model is to choose from."""
    blank = work.waiting[-1]
    if not is_address(Guess(blank.argument, blank.guess)):
        choices = {str(one[key]): one for one in _records(call) if (key := _key(blank.argument, one))}
        fits = 0 < len(choices) <= _MOST_CHOICES
        return work.replace(waiting=(*work.waiting[:-1], blank.replace(choices=choices))) if fits else work
    names = set(names_in(blank.guess))
    found = {one for one in ADDRESS.findall(call.text) if names.intersection(names_in(one))}
    return _filled(work, [*found]) if len(found) == 1 else work


def _records(call: ToolCall) -> list[dict[str, Any]]:
    data = unwrapped(call)
    with suppress(ValueError):
        data = json.loads(data) if isinstance(data, str) else data
    return [one for one in (data if isinstance(data, list) else [data]) if isinstance(one, dict)]


def _key(argument: str, record: dict[str, Any]) -> str | None:
    return next((key for key in (argument, "id") if type(record.get(key)) in (str, int)), None)


def _filled(work: Work, values: list[str]) -> Work:
    *others, blank = work.waiting
    calls = (
        call.replace(arguments={k: one if str(v) == blank.guess else v for k, v in call.arguments.items()})
        for one in values
        for call in blank.calls
    )
    return work.replace(next=tuple(calls), waiting=tuple(others))


def _shown(work: Work) -> dict[str, str]:
    """In the order of their date, if they have one, as a small model cannot tell which is the first."""
    blank = work.waiting[-1]
    records = [*blank.choices.values()]
    dated = [key for key in records[0] if all(_DATE.match(str(one.get(key))) for one in records)]
    marks = [""] * len(records)
    if len(dated) == 1 and len(records) > 1:
        records.sort(key=lambda one: one[dated[0]])
        marks[0], marks[-1] = "(the first, the earliest) ", "(the last, the most recent) "
    lines = ("; ".join(f"{k}: {shorten(str(v), _SHOWN_CHARS)}" for k, v in one.items()) for one in records)
    listed = "\n".join(f"- {mark}{line}" for mark, line in zip(marks, lines, strict=True))
    return {"value": blank.argument, "item": listed}


def _choice(work: Work) -> dict[str, Any]:
    ids = [*work.waiting[-1].choices]
    chosen = {"type": "array", "items": {"type": "string", "enum": ids}, "maxItems": len(ids)}
    return record_of({"chosen": chosen})


@reply_kind(schema=_choice, shows=_shown, unusable=lambda ctx: Work.of(ctx.tattoo).replace(waiting=()))
def chosen_records(reply: str, work: Work, ctx: StepContext) -> Outcome:
    found, choices = read_object(reply, ("chosen",)) or {}, work.waiting[-1].choices
    if not isinstance(found.get("chosen"), list):
        raise UnusableReplyError('it was not JSON with a list as "chosen"')
    chosen = [key for key in choices if key in map(str, found["chosen"])]
    # Shown the others again, it would go on to change them too.
    kept = json.dumps([choices[key] for key in chosen], ensure_ascii=False)
    *earlier, latest = work.found
    work = _filled(work, chosen).replace(
        found=(*earlier, latest.replace(result=shorten(kept, room_for(ctx.state))))
    )
    return Outcome(ctx.tattoo.keep(work), f"Chosen: {', '.join(chosen) or 'none'}.")
