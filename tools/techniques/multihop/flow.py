"""Hops: find passages for the latest question, then answer from them or ask a further question."""

import asyncio
import time
from collections.abc import Sequence
from itertools import groupby
from typing import Any

from core.basics.errors import UnusableReplyError
from core.engine.context import Outcome, StepContext
from core.engine.prompts import shown_assertions
from core.engine.scope import Scope
from core.memory.tattoo import Assertion, Tattoo
from core.plugins.declare import check, flow, reply_kind, switch
from core.plugins.parts import Done
from core.protocols.task import Task
from core.text.json_data import record_of
from core.text.json_reader import read_object
from core.text.passages import Passage, resolve
from core.text.strings import estimate_tokens, shorten
from tools.retrieval.index import index_for
from tools.techniques.multihop.declining import NOT_TOLD, Cited, strays
from tools.techniques.multihop.links import Links
from tools.techniques.shared.search import record_search

HOP_TOKENS = switch("hop_tokens", 600, ge=50, le=100_000)


@flow
def hop_until_told(ctx: Scope) -> str | Done:
    if ctx.ran[-1:] == ("search",):
        return "reader"
    if ctx.ran[-1:] == ("checker",):  # The search has tried the missing words, so no hop would find them.
        return Done(NOT_TOLD if ctx.progress.verdict == "fail" else None)
    if ctx.ran and ctx.tattoo.answer is not None and ctx.progress.verdict != "fail":
        return "checker" if ctx.ran[-1] == "reader" and strays(ctx) else Done()
    if not ctx.task.documents:
        return "proposer"
    return Done(reason="max_loops") if ctx.ran and ctx.loop >= ctx.recipe.budget.loops else "search"


@check
async def find_linked(ctx: StepContext) -> Outcome:
    """Add the sentences that match the latest question, and those that they lead to."""
    started, tattoo, documents = time.perf_counter(), ctx.tattoo, ctx.task.documents
    question = tattoo.open_questions[-1] if tattoo.open_questions else ctx.goal
    ranked = await asyncio.to_thread(
        lambda: Links(index_for(documents, 1, ctx.registry.embedder)).ranked(question)
    )
    in_play = {reference for assertion in tattoo.active for reference in assertion.evidence}
    found = _fitting([passage for passage in ranked if passage.ref not in in_play], ctx.switch("hop_tokens"))
    record_search(ctx, "bm25_search", {"query": question}, found, started)
    titled = len(documents) > 1
    if titled:  # Lone sentences stay best first, since a small model heeds the first notes most.
        found.sort(key=lambda passage: (passage.source, passage.start))
    for _, group in groupby(found, lambda passage: passage.source if titled else passage.ref):
        passages = list(group)
        text = f"{passages[0].source}: " * titled + " ".join(passage.text for passage in passages)
        references = [passage.ref for passage in passages]
        tattoo = tattoo.add(text, ctx.name, kind="passage", status="supported", evidence=references)
    return Outcome(tattoo, f"Found {len(found)} sentences for: {shorten(question, 200)}")


def _fitting(passages: Sequence[Passage], room: int) -> list[Passage]:
    taken: list[Passage] = []
    for passage in passages:
        room -= estimate_tokens(passage.text)
        if room < 0 and taken:
            break
        taken.append(passage)
    return taken


def cited_schema(ctx: StepContext) -> dict[str, Any]:
    fields: dict[str, Any] = {"reasoning": {"type": "string", "maxLength": 400}}
    if ids := [assertion.id for assertion in shown_assertions(ctx.state, ctx.turn)]:
        fields["notes"] = {
            "type": "array",
            "items": {"type": "string", "enum": ids},
            "minItems": 1,
            "maxItems": 3,
        }
    return record_of(
        fields
        | {
            "enough": {"type": "boolean"},
            "asked": {"type": "string", "maxLength": 60},
            "answer": {"type": "string", "maxLength": 400},
            "search": {"type": "string", "maxLength": 150},
        }
    )


@reply_kind(schema=cited_schema, answers=True)
def cited(reply: str, ctx: StepContext, tattoo: Tattoo) -> Outcome:
    """An answer with the passages that it rests on, or else the question for the next hop."""
    found = read_object(reply, ("answer",))
    if found is None:
        if "{" in reply:
            raise UnusableReplyError('it was not JSON with an "answer"')
        found = {"answer": reply}  # The server ignored the schema.
    answer, named = str("" if found["answer"] is None else found["answer"]).strip(), found.get("notes")
    shown = shown_assertions(ctx.state, ctx.turn)
    used = [a for a in shown if a.id in named] if isinstance(named, list) else shown
    reasoning = str(found.get("reasoning", ""))
    if _is_filler(answer, ctx.task):
        answer = reasoning
    if answer and shown and found.get("enough") is not False:
        text = _with_sources(answer, used or shown, ctx.task)
        tattoo = tattoo.keep(Cited(ids=tuple(a.id for a in used or shown))).answered(text)
        return Outcome(tattoo, f"{reasoning}\n\n{text}".strip(), attempt=True, verdict="pass")
    question = str(found.get("search") or "").strip() or " ".join((ctx.goal, *(a.text for a in used)))
    unused = [a for a in tattoo.active if a.kind == "passage" and a not in used]
    tattoo = tattoo.retire(unused, "not cited").replace(open_questions=(question,))
    summary = f"{reasoning}\n\nNext: {question}".strip()
    return Outcome(tattoo.answered(NOT_TOLD), summary, attempt=True, verdict="fail")


def _is_filler(answer: str, task: Task) -> bool:
    """Held to a string, a small model may write JSON or a note's id inside it, though it reasoned soundly."""
    return not task.constraints and answer.startswith(("{", "["))


def _with_sources(answer: str, used: Sequence[Assertion], task: Task) -> str:
    """Where the task sets the reply's form, the Tattoo alone shows the sources."""
    passages = [resolve(reference, task.documents) for a in used for reference in a.evidence]
    lines = [f"- {p.source} [{p.ref}]: {shorten(p.text, 160)}" for p in passages if p]
    return (
        answer if task.constraints or not lines else "\n".join((f"Answer: {answer}", "", "Sources:", *lines))
    )
