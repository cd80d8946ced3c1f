"""Asking for a label, for fields or for a text, and reading the reply."""

import json
import re
from typing import Any

from core.basics.errors import UnusableReplyError
from core.engine.context import Outcome, StepContext
from core.memory.tattoo import Tattoo
from core.model.draft import first_word
from core.plugins.declare import reply_kind, switch
from core.protocols.task import Task
from core.recipes.answer_form import AnswerForm
from core.text.json_data import parse_json
from tools.filling.options import Chances, Odds, Option, readable, weigh
from tools.filling.places import trace
from tools.techniques.fill.flow import LETTERS, Worded, labels_of, options_in, row_of, schema_of, takes_null

WITHHOLD = switch("withhold", True)
"""Leave out a code, date or amount that is not in the text."""
_LETTER = re.compile(rf"(?:answer\W*)?\W*([{LETTERS}])(?![\w ]| ?\w)", re.IGNORECASE)


def _listing(ctx: StepContext, *, lettered: bool) -> dict[str, str]:
    lines = []
    for place, assertion in enumerate(options_in(ctx.tattoo)):
        option = Option.of(assertion)
        name = f"{LETTERS[place]}. {readable(assertion.text)}" if lettered else f"- {assertion.text}"
        like = " or ".join(f'"{example}"' for example in option.examples)
        lines.append(name + f": {option.about}" * bool(option.about) + f" (as in {like})" * bool(like))
    return {"question": row_of(ctx), "value": "\n".join(lines)}


def _label_in(reply: str, task: Task) -> str | None:
    labels = labels_of(task)
    spaced = {readable(label): label for label in labels}
    with_quotes = {
        json.dumps(label, ensure_ascii=ascii): label for label in labels for ascii in (True, False)
    }
    return (
        with_quotes.get(reply)
        or AnswerForm(labels=labels).label_in(reply)
        or spaced.get(AnswerForm(labels=tuple(spaced)).label_in(reply) or "")
    )


def _chosen(label: str, odds: Chances, tattoo: Tattoo) -> Outcome:
    total = sum(odds.values())
    odds = {one: round(chance / total, 4) for one, chance in odds.items()} if odds.get(label) else {}
    prior = {one.text: one.confidence for one in options_in(tattoo) if one.confidence is not None}
    best, doubt = weigh(prior, label, odds)
    said = f"{best}, with a doubt of {doubt:.2f}." + f" The model leant to {label}." * (best != label)
    return Outcome(tattoo.keep(Odds(chances=odds)).answered(best), said, attempt=True)


@reply_kind(shows=lambda ctx: _listing(ctx, lettered=True), answers=True, whole=False, odds=True)
def label_letter(reply: str, ctx: StepContext, tattoo: Tattoo) -> Outcome:
    shown = dict(zip(LETTERS.lower(), (option.text for option in options_in(tattoo)), strict=False))
    if label := _label_in(reply, ctx.task):
        return _chosen(label, {}, tattoo)
    if not (letter := _LETTER.match(reply)) or letter[1].lower() not in shown:
        raise UnusableReplyError("it was not one of the letters")
    odds = ctx.calls[-1].reply.odds
    return _chosen(shown[letter[1].lower()], {one: odds.get(key, 0) for key, one in shown.items()}, tattoo)


@reply_kind(
    shows=lambda ctx: _listing(ctx, lettered=False),
    schema=lambda ctx: {"type": "string", "enum": [option.text for option in options_in(ctx.tattoo)]},
    answers=True,
    odds=True,
)
def label_name(reply: str, ctx: StepContext, tattoo: Tattoo) -> Outcome:
    if not (label := _label_in(reply, ctx.task)):
        raise UnusableReplyError("it was not one of the labels")
    odds: Chances = {}
    # Only the first word's odds are known, so the choice wins them where several labels start alike.
    for start, chance in ctx.calls[-1].reply.odds.items():
        if one := next(
            (one for one in (label, *labels_of(ctx.task)) if first_word(one).startswith(start)), None
        ):
            odds[one] = odds.get(one, 0) + chance
    return _chosen(label, odds, tattoo)


def _fields(ctx: StepContext) -> dict[str, str]:
    schema = schema_of(ctx.task)
    lines = [schema.get("description", "")]
    for name, field in schema["properties"].items():
        rules = json.dumps(field, ensure_ascii=False)
        about = field.get("description", "") if isinstance(field, dict) else ""
        hints = [about, "as YYYY-MM-DD" * ('"format": "date"' in rules)]
        hints += [f"one of {choices}" for choices in re.findall(r'"enum": \[([^]]*)]', rules)]
        lines.append(f"- {name}: {', '.join(filter(None, hints))}".removesuffix(": "))
    return {"question": row_of(ctx), "value": "\n".join(lines).strip()}


def _every_field(task: Task) -> dict[str, Any]:
    """A model skips what is optional, and makes up what may not be null. So each is asked for, or null."""
    schema = schema_of(task)
    fields = {
        name: field
        if name in schema.get("required", ()) or takes_null(field)
        else {"anyOf": [field, {"type": "null"}]}
        for name, field in schema["properties"].items()
    }
    return schema | {"properties": fields, "required": list(fields), "additionalProperties": False}


@reply_kind(shows=_fields, schema=_every_field, answers=True, odds=True)
def traced_fields(reply: str, ctx: StepContext, tattoo: Tattoo) -> Outcome:
    try:
        record = parse_json(reply)
    except ValueError:
        record = None
    if not isinstance(record, dict):
        raise UnusableReplyError("it was not a JSON object")
    schema, kept, worded, lines = schema_of(ctx.task), {}, {}, []
    for name, found in trace(record, schema, {"characters": row_of(ctx)}, ctx.task.locale).items():
        value = None if found.invented and ctx.switch("withhold") else found.value
        if value is not None or takes_null(schema["properties"][name]):
            kept[name] = value
        elif name in schema.get("required", ()) and name in record:
            kept[name] = record[name]
        # Without the server's odds, a bare No would throw out too much that is right.
        if found.place and isinstance(value, str) and not found.coded and ctx.calls[-1].reply.odds:
            worded[name] = value
        if found.value is not None:
            lines.append(f"{name}: {found.value} ({found.place or 'not in the text'})")
    said = "\n".join(lines) or "The text gives none of the fields."
    tattoo = tattoo.keep(Worded(fields=worded), Odds())
    return Outcome(tattoo.answered(json.dumps(kept, ensure_ascii=False)), said, attempt=True)


@reply_kind(answers=True, odds=True)
def cell_text(reply: str, ctx: StepContext, tattoo: Tattoo) -> Tattoo:
    odds = ctx.calls[-1].reply.odds
    return tattoo.keep(Odds(chances={"": max(odds.values())} if odds else {})).answered(reply)
