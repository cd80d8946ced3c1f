"""Ids and addresses that the model has made up."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from core.engine.context import StepContext
from tools.techniques.act.results import calls_of_turn, tools_for, whole_text

_ID_NAME = re.compile(r"(?:^|_)(?i:ids?)$|[a-z](?:Id|ID)s?$")
_MAIL_NAME = re.compile(r"(?i)e-?mail(?:_?address)?$")
_ADDRESS = re.compile(r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+|https?://\S+")


class Guess(NamedTuple):
    argument: str
    value: str


def guess_in(arguments: dict[str, object], ctx: StepContext) -> Guess | None:
    """The first id or address among the arguments that nothing has given, or that is a mere name."""
    can_look = any(tool.read_only for tool in tools_for(ctx))
    if not (ctx.switch("ground_ids") and can_look and (values := list(_references(arguments)))):
        return None
    asked = [ctx.task.source, ctx.goal, ctx.recipe.system, *ctx.earlier, *ctx.tattoo.notes.values()]
    asked += [*(one.text for one in ctx.tattoo.active), *(message.content for message in ctx.task.history)]
    # A person's reason for refusing may name the right one.
    calls = [call for _, call in calls_of_turn(ctx) if call.effect == "refused" or not call.error]
    results = "\n".join(call.error or whole_text(call) for call in calls)
    for one in values:
        if _MAIL_NAME.search(one.argument) and "@" not in one.value:
            return one
        text = results if " " in one.value else "\n".join((*asked, results))
        if not re.search(rf"(?<!\w){re.escape(one.value)}(?!\w)", text, re.IGNORECASE):
            return one
    return None


def _references(value: object, name: str = "") -> Iterator[Guess]:
    named = _ID_NAME.search(name) or _MAIL_NAME.search(name)
    if isinstance(value, dict):
        for key, item in value.items():
            # Many tools set one field, which another argument names.
            yield from _references(item, str(value.get("field", key)) if key.endswith("value") else key)
    elif isinstance(value, list):
        for item in value:
            yield from _references(item, name)
    elif type(value) in (str, int) and (text := str(value)) and (named or _ADDRESS.fullmatch(text)):
        yield Guess(name, text)
