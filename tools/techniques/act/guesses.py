"""Ids and addresses that the model has made up."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from core.engine.context import StepContext
from core.protocols.tool import Tool
from tools.techniques.act.dates import speaks_of_days, today_in
from tools.techniques.act.results import calls_of_turn, tools_for, whole_text
from tools.techniques.act.state import Proposal

ID_NAME = re.compile(r"(?:^|_)(?i:ids?)$|[a-z](?:Id|ID)s?$")
_MAIL_NAME = re.compile(r"(?i)e-?mail(?:_?address)?$")
ADDRESS = re.compile(r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+|https?://\S+")


class Guess(NamedTuple):
    argument: str
    value: str


def is_address(guess: Guess) -> bool:
    return bool(_MAIL_NAME.search(guess.argument)) or "@" in guess.value


def names_in(address: str) -> list[str]:
    """The words that it begins with: ann and lee in ann.lee7@shop.example."""
    return re.findall(r"[^\W\d_]{2,}", re.split(r"[@\d]", address)[0].casefold())


def guess_in(call: Proposal, ctx: StepContext) -> Guess | None:
    """The first id, or else address, among the arguments that nothing has given, or that is a mere name."""
    tool = ctx.tools.get(call.name)
    arguments = {
        f"{key} email" if tool and _takes_address(key, tool) else key: one
        for key, one in call.arguments.items()
    }
    can_look = any(tool.read_only for tool in tools_for(ctx))
    if not (ctx.switch("ground_ids") and can_look and (values := list(_references(arguments)))):
        return None
    asked = [ctx.task.source, ctx.goal, ctx.recipe.system, *ctx.earlier, *ctx.tattoo.notes.values()]
    asked += [*(one.text for one in ctx.tattoo.active), *(message.content for message in ctx.task.history)]
    # A person's reason for refusing may name the right one.
    calls = [call for _, call in calls_of_turn(ctx) if call.effect == "refused" or not call.error]
    results = "\n".join(call.error or whole_text(call) for call in calls)
    for one in sorted(values, key=is_address):
        if _MAIL_NAME.search(one.argument) and "@" not in one.value:
            return one
        text = results if " " in one.value else "\n".join((*asked, results))
        if not re.search(rf"(?<!\w){re.escape(one.value)}(?!\w)", text, re.IGNORECASE):
            return one
    return None


def _takes_address(argument: str, tool: Tool) -> bool:
    """By its description, where its name does not say so."""
    own = tool.parameters.get("properties", {}).get(argument)
    about = f"{tool.description}\n{argument}: {own.get('description') if isinstance(own, dict) else ''}"
    told = re.search(rf"(?is)\b{re.escape(argument)}\W{{0,3}}:.{{0,25}}e-?mail address", about)
    return bool(told) and not _MAIL_NAME.search(argument)


def is_words(value: object) -> bool:
    return isinstance(value, str) and bool(re.search(r"[^\W\d_]{2}", value))


def is_asked_for(value: object, ctx: StepContext) -> bool:
    """Whether a filter's value may come from the task. A date or number may be worked out from it."""
    today, task = today_in(ctx.goal)
    if str(value).startswith(str(today)):
        return speaks_of_days(ctx.goal) or str(today) in task
    if not is_words(value):
        return True
    known = "\n".join((task, *(whole_text(call) for _, call in calls_of_turn(ctx)))).casefold()
    return str(value).casefold() in known


def _references(value: object, name: str = "") -> Iterator[Guess]:
    named = ID_NAME.search(name) or _MAIL_NAME.search(name)
    if isinstance(value, dict):
        for key, item in value.items():
            # Many tools set one field, which another argument names.
            yield from _references(item, str(value.get("field", key)) if key.endswith("value") else key)
    elif isinstance(value, list):
        for item in value:
            yield from _references(item, name)
    elif type(value) in (str, int) and (text := str(value)) and (named or ADDRESS.fullmatch(text)):
        yield Guess(name, text)
