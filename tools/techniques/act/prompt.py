"""What a role of `act` is shown. It stops growing after a few calls, and until then only grows at its end,
so that a server reads each part once."""

import json
import re
from collections import Counter

from core.engine.calling.tools import spec_of
from core.engine.context import StepContext
from core.engine.state import Setup
from core.memory.relevance import Relevance, best_first
from core.model.base import Message, ToolRequest, ToolSpec
from core.protocols.task import Task
from core.text.json_data import record_of
from core.text.strings import estimate_tokens, shorten
from tools.tables import holds_tables
from tools.techniques.act.dates import calendar
from tools.techniques.act.guesses import ID_NAME, Guess, is_address, names_in
from tools.techniques.act.results import SEARCH, tools_for
from tools.techniques.act.state import Entry, Work

FIND_TOOLS = "find_tools"
_CALLS_IN_VIEW = 8
_FEW_TOOLS = 8
_MANY_TOOLS = 16
_ABOUT_TIME = re.compile(r"(?<![a-z])(?:date|time|due|day)", re.IGNORECASE)
_UNDONE = (
    "Compare the task with the calls that you have made. If a part of it is not done yet and a tool can do "
    "it, make that call now, without asking. Otherwise make none."
)


def reviews(ctx: StepContext) -> bool:
    return ctx.name.rpartition(".")[2] == "review"


def with_results(ctx: StepContext) -> Task:
    """Without calls that held a guess, since a small model copies what it is shown."""
    work = Work.of(ctx.tattoo)
    shown = [entry for entry in in_view(work, ctx) if not (entry.guessed and entry.failed)]
    turns = [message for entry in shown for message in _exchange(entry, work.writes_calls)]
    return ctx.task.replace(tool_turns=tuple(turns))


def with_tools(ctx: StepContext) -> Setup:
    """After a setback, a small model explains what one could do. So its choice is narrowed."""
    setup, task, work = ctx.state.setup, with_results(ctx), Work.of(ctx.tattoo)
    tools, said, held = _tools(work, ctx), [], False
    if reviews(ctx):
        said = [Message(role="assistant", content=work.reply or ""), Message(role="user", content=_UNDONE)]
        held = not work.done and bool(ctx.changing_tools)
    elif missing := _missing(work, ctx):
        argument = missing.argument
        reads = [tool for tool in tools if tool.name not in ctx.changing_tools]
        takes = {tool.name: tool.parameters.get("properties", ()) for tool in reads}
        searches = [
            tool
            for tool in reads
            if not any(one == argument or ID_NAME.search(one) for one in takes[tool.name])
        ]
        if lookups := searches if any(tool.name in ctx.tools for tool in searches) else reads:
            # Under a schema it fills in every filter, and finds nothing. So that is for a second try.
            guessed = [entry.guessed[0] for entry in in_view(work, ctx) if entry.guessed]
            tools, task = lookups, task.replace(must_call=guessed.count(argument) > 1)
            if is_address(missing) and work.waiting:  # With results in view, it would speak of those.
                task = task.replace(must_call=False, tool_turns=())
    if held:
        setup = setup.replace(
            recipe=setup.recipe.replace(switches=setup.recipe.switches.replace(native_calls=False))
        )
    return setup.replace(task=task.replace(functions=tuple(tools), tool_turns=(*task.tool_turns, *said)))


def _missing(work: Work, ctx: StepContext) -> Guess | None:
    """What the latest call made up, unless a person has stepped in since."""
    guess = work.entries[-1].guessed if work.entries and not ctx.edited else None
    return Guess(*guess) if guess else None


def notes(ctx: StepContext) -> dict[str, str]:
    """`value` is what follows the task, and `item` names the tools for a role that is offered none."""
    work = Work.of(ctx.tattoo)
    shown = {entry.step for entry in in_view(work, ctx)}
    counts = Counter(entry.name for entry in work.done if entry.step not in shown)
    done = ", ".join(f"{name} {count} times" for name, count in counts.most_common(_FEW_TOOLS))
    tools = _tools(work, ctx)
    timely = ctx.switch("show_dates") and any(
        _ABOUT_TIME.search(json.dumps(tool.parameters)) for tool in tools
    )
    missing = _missing(work, ctx) if ctx.name.endswith("choose") else None
    if missing and is_address(missing) and work.waiting:
        return {
            "question": f"Find the email address of {' '.join(names_in(missing.value)[:2]) or 'that person'}."
        }
    lines = (
        calendar(ctx.task.prompt) if timely else "",
        f"The documents are long. Read them with {SEARCH.name}." if ctx.state.setup.hides_documents else "",
        "Query the tables in the documents with sql." if holds_tables(ctx.task.documents) else "",
        f"You do not know the {missing.argument} yet. Search for it with one call, and few arguments."
        if missing
        else "",
        done and f"Done already, besides the calls that are shown: {done}.",
    )
    menu = (f"- {tool.name}: {shorten(tool.description, 160)}" for tool in tools)
    return {"value": "\n".join(filter(None, lines)), "item": "\n".join(menu)}


def in_view(work: Work, ctx: StepContext) -> list[Entry]:
    """The latest calls, and the last two reads, from which a long row of changes may be working."""
    entries = work.entries
    reads = [entry for entry in work.found if not entry.failed][-2:]
    chosen: dict[int, Entry] = {}
    room = ctx.recipe.options.num_ctx * 0.4
    for entry in (*entries[-1:], *reversed(reads), *reversed(entries[-_CALLS_IN_VIEW:])):
        cost = estimate_tokens(entry.call.signature + entry.result)
        if entry.step not in chosen and (cost <= room or not chosen):
            chosen[entry.step], room = entry, room - cost
    return [chosen[step] for step in sorted(chosen)]


def best_tools(query: str, ctx: StepContext, most: int = 3) -> list[str]:
    tools = tools_for(ctx)
    texts = [f"{re.sub(r'[_-]|(?<=[a-z])(?=[A-Z])', ' ', tool.name)}. {tool.description}" for tool in tools]
    return [tools[place].name for place in best_first(Relevance(texts).scores(query))[:most]] if tools else []


def _tools(work: Work, ctx: StepContext) -> list[ToolSpec]:
    """All, if they are few. Else those that bear on the task and the latest calls, and a way to more."""
    specs, view = [spec_of(tool) for tool in tools_for(ctx)], in_view(work, ctx)
    size = sum(estimate_tokens(spec.model_dump_json()) for spec in specs)
    if len(specs) > _MANY_TOOLS or (len(specs) > _FEW_TOOLS and size > ctx.recipe.options.num_ctx / 3):
        guidance = " ".join((ctx.goal, ctx.tattoo.plan, *ctx.tattoo.notes.values()))
        names = [*best_tools(guidance, ctx, _FEW_TOOLS), *(entry.name for entry in view)]
        for entry in [entry for entry in view if entry.name == FIND_TOOLS or entry.failed][-2:]:
            names += best_tools(f"{entry.arguments.get('query', '')} {entry.result}", ctx)
        others = shorten(", ".join(spec.name for spec in specs if spec.name not in names), 800)
        finder = ToolSpec(
            name=FIND_TOOLS,
            description=f"Get more tools, by what they should do. There are: {others}",
            parameters=record_of({"query": {"type": "string"}}),
        )
        specs = [*(spec for spec in specs if spec.name in names), finder]
    hidden = len(view) < len(work.entries) or any("[cut: " in entry.result[-60:] for entry in view)
    return [*specs, SEARCH] if hidden or ctx.state.setup.hides_documents else specs


def _exchange(entry: Entry, written: bool) -> tuple[Message, Message]:
    request = ToolRequest(name=entry.name, arguments=entry.arguments, id=f"call{entry.step:05}")
    text = f"<tool_call>\n{json.dumps(request.model_dump(exclude={'id'}), ensure_ascii=False)}\n</tool_call>"
    return (
        Message(role="assistant", content=text if written else "", tool_calls=(request,)),
        Message(role="tool", content=entry.result, tool_name=entry.name, tool_call_id=request.id),
    )
