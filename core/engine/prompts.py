"""Building a role's prompt.

A server reuses only the prefix that two prompts share, so the order is from the most stable to the
least: documents, task, the Tattoo oldest first, and the role last.
"""

import json
from collections.abc import Iterator, Sequence
from typing import Literal

from core.engine.call_text import tool_turns_text
from core.engine.context import StepContext
from core.engine.remembered import conversation, recalled_tokens
from core.engine.scope import Turn
from core.engine.state import RunState
from core.memory.relevance import Relevance, best_first
from core.memory.tattoo import Assertion
from core.model.base import LEAST_ROOM, Message
from core.recipes.templates import VARIABLES, render, variables_in
from core.text.passages import Passage, resolve
from core.text.strings import estimate_tokens, shorten

_TATTOO_PARTS = {"goal", "question", "plan", "assertions", "evidence", "answer", "feedback"}
_SPEAKERS: tuple[Literal["user", "assistant"], ...] = ("user", "assistant")
_CUT_MARK = "\n[The rest was cut to fit the context.]"


def build_messages(
    ctx: StepContext, *, context_tokens: int, extra: str = "", instruction: str | None = None
) -> tuple[Message, ...]:
    """`extra` joins the context. `instruction` replaces the role's own, for choosing a tool."""
    kind, stage = ctx.reply_kind, ctx.turn.stage
    shown = {"item": _item_text(ctx.item), "value": ""} | (kind.shows(ctx) if kind.shows else {})
    in_tool_loop = kind.solves and instruction is None  # Any other role must end on its own instruction.
    results = "" if in_tool_loop else tool_turns_text(ctx.task)
    parts = (*_context(ctx, context_tokens, shown.get("question")), results, extra)
    context = "\n\n".join(part for part in parts if part)
    source = stage.prompt or ""
    if instruction is not None:
        text = f"{context}\n\n{instruction}"
    else:
        text = render(source, _values(source, ctx) | shown | {"context": context})
        if "context" not in variables_in(source):
            text = f"{context}\n\n{text}".strip()
    if kind.solves and ctx.tattoo.objections:  # Last, where a small model heeds it most.
        text += "\n\n" + _bullets("An earlier reply was refused. Avoid this:", ctx.tattoo.objections)
    examples = [
        Message(role=role, content=content.strip())
        for example in (stage.examples if instruction is None else ())
        for role, content in zip(_SPEAKERS, (example.task, example.reply), strict=True)
    ]
    turns = [Message(role="user", content=text)]
    if stage.remembers:
        turns = conversation(ctx.state, text, ctx.registry.embedder, context_tokens)
    return (*_system(ctx), *examples, *turns, *(ctx.task.tool_turns if in_tool_loop else ()))


def _system(ctx: StepContext) -> list[Message]:
    """One message, since many chat templates take no second."""
    parts = (
        ctx.recipe.system,
        *(message.content for message in ctx.task.history if message.role == "system"),
    )
    text = "\n\n".join(part.strip() for part in parts if part.strip())
    return [Message(role="system", content=text)] if text else []


def _item_text(item: object) -> str:
    if isinstance(item, dict | list):
        return json.dumps(item, ensure_ascii=False, default=str)
    return "" if item is None else str(getattr(item, "text", item))


def shown_assertions(state: RunState, turn: Turn) -> list[Assertion]:
    """The assertions that a role sees: a person's always, and as many of the others as fit."""
    sees, tattoo = set(turn.stage.sees), state.tattoo
    if not sees & _TATTOO_PARTS:
        return []
    offered = [
        a
        for a in tattoo.active
        if not a.kept and ("assertions" in sees or ("evidence" in sees and a.evidence))
    ]
    asked = tattoo.open_questions[-1:] if "question" in sees else ()
    question = " ".join(asked or (state.setup.task.prompt, tattoo.critique, tattoo.directive))
    chosen = {a.id for a in _fitting(offered, question, state.setup.recipe.switches.tattoo_tokens)}
    return [a for a in tattoo.recent if a.id in chosen or (a.kept and a.visible)]


def _fitting(assertions: list[Assertion], question: str, room: int) -> list[Assertion]:
    """The newest, since work goes on from it, and then those that bear most on the question."""
    costs = [estimate_tokens(assertion.text) + 3 for assertion in assertions]
    if sum(costs) <= room:
        return assertions
    relevant = best_first(Relevance([assertion.text for assertion in assertions]).scores(question))
    newest = range(len(assertions) - 1, -1, -1)
    chosen: list[Assertion] = []
    for place in dict.fromkeys((newest[0], *relevant, *newest)):
        if costs[place] <= room or not chosen:
            chosen.append(assertions[place])
            room -= costs[place]
    return chosen


def _values(source: str, ctx: StepContext) -> dict[str, object]:
    values = {name: ctx.lookup(name) for name in variables_in(source) - VARIABLES}
    return values | {"task": ctx.task.prompt, "loop": ctx.loop, "phase": ctx.tattoo.phase}


def _context(ctx: StepContext, context_tokens: int, question: str | None) -> Iterator[str]:
    state, turn = ctx.state, ctx.turn
    task, sees = state.setup.task, set(turn.stage.sees)
    if "documents" in sees and not state.setup.hides_documents:
        yield _documents(state, turn, context_tokens)
    if _reads_notes_as_text(turn):  # They stand where documents would, and have no ids for the model to copy.
        yield "\n".join(f"{a.text}{_remark(a)}" for a in shown_assertions(state, turn))
    yield _task_text(ctx, question)
    if "claims" in sees and "assertions" not in sees:
        yield _listing("Claims:", task.assertions)
    if "constraints" in sees:
        yield _bullets("Rules:", [rule.describe() for rule in task.constraints])
    if sees & _TATTOO_PARTS:
        yield from _tattoo(state, turn)
    if isinstance(turn.item, Passage) and "item" not in variables_in(turn.stage.prompt or ""):
        yield f"Passage from {turn.item.source}:\n{turn.item.text}"


def _task_text(ctx: StepContext, question: str | None) -> str:
    """The task's prompt, or what stands in for it. `question` is the reply kind's own stand-in."""
    sees, tattoo = ctx.turn.stage.sees, ctx.tattoo
    text = ctx.goal if "goal" in sees else ctx.task.prompt
    if "question" in sees:
        return tattoo.open_questions[-1] if tattoo.open_questions else text
    return text if question is None else question


def _tattoo(state: RunState, turn: Turn) -> Iterator[str]:
    task, tattoo, sees = state.setup.task, state.tattoo, turn.stage.sees
    if tattoo.goal and tattoo.goal != task.prompt and not {"goal", "question"} & set(sees):
        yield f"Goal: {tattoo.goal}"
    stated = {rule.describe() for rule in task.constraints}
    yield _bullets("More rules:", [rule for rule in tattoo.constraints if rule not in stated])
    visible = {"plan": "plan" in sees, "critique": "feedback" in sees, "directive": "feedback" in sees}
    if visible["plan"] and tattoo.plan:
        yield f"Plan:\n{tattoo.plan}"
    assertions = [] if _reads_notes_as_text(turn) else shown_assertions(state, turn)
    yield _listing("Claims:" if task.assertions else "Notes:", assertions)
    if "evidence" in sees:
        yield _sources(state, assertions)
    if "question" not in sees:
        yield _bullets("Open questions:", tattoo.open_questions)
    notes = [
        text for name, text in tattoo.notes.items() if not (visible[name] and getattr(tattoo, name) == text)
    ]
    yield _bullets("From the user:", notes)
    if "answer" in sees and tattoo.answer is not None:
        yield f"Proposed answer: {tattoo.answer}"
    if visible["critique"]:
        yield tattoo.critique and f"Critique: {tattoo.critique}"
        yield tattoo.directive and f"Directive: {tattoo.directive}"


def _reads_notes_as_text(turn: Turn) -> bool:
    sees = turn.stage.sees
    return "goal" in sees or ("evidence" in sees and "assertions" not in sees)


def _listing(title: str, assertions: Sequence[Assertion]) -> str:
    lines = [f"[{a.id}] {a.text}{_remark(a)}" for a in assertions]
    return "\n".join((title, *lines)) if lines else ""


def _remark(assertion: Assertion) -> str:
    if assertion.status == "refuted":
        return " (refuted)"
    return "" if assertion.confidence is None else f" (confidence {assertion.confidence:g})"


def _bullets(title: str, lines: Sequence[str]) -> str:
    return "\n- ".join((title, *lines)) if lines else ""


def _sources(state: RunState, assertions: Sequence[Assertion]) -> str:
    """The source text behind assertions that are not themselves quotes of it."""
    lines = []
    for assertion in assertions:
        for reference in assertion.evidence:
            passage = resolve(reference, state.setup.task.documents)
            if passage and shorten(passage.text, 60)[:-1] not in " ".join(assertion.text.split()):
                lines.append(f"for {assertion.id}: {shorten(passage.text, 400)}")
    return _bullets("Sources:", lines)


def _documents(state: RunState, turn: Turn, context_tokens: int) -> str:
    setup = state.setup
    text = "\n\n".join(f"Document {document.name}:\n{document.text}" for document in setup.task.documents)
    if not setup.recipe.switches.cut_documents:
        return text
    reserved = turn.stage.max_tokens or setup.recipe.options.num_predict or LEAST_ROOM
    reserved += estimate_tokens(setup.task.prompt) + 200 + recalled_tokens(state)
    if set(turn.stage.sees) & _TATTOO_PARTS:
        reserved += setup.recipe.switches.tattoo_tokens
    room = max(0, context_tokens - reserved) * 3  # Bytes. Three a token errs on the safe side.
    encoded = text.encode()
    return text if len(encoded) <= room else encoded[:room].decode(errors="ignore") + _CUT_MARK
