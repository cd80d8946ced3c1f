"""Checks that search the documents or the web, and that hold an answer to what was found."""

import asyncio
import time
from collections.abc import Sequence

from core.answers import numbers_in
from core.engine.blanks import names
from core.engine.work import Outcome, Work
from core.passages import Passage, sentences
from core.tattoo import Status, Tattoo
from core.text import shorten
from core.tool import ToolCall
from tools.checks.equations import Worksheet
from tools.checks.words import content_terms
from tools.retrieval.index import index_for


async def retrieve(work: Work) -> Outcome:
    """Put the sentences that best match the task into the Tattoo."""
    tattoo = await _search(work, work.state.setup.task.prompt)
    found = len(tattoo.assertions) - len(work.tattoo.assertions)
    return Outcome(tattoo, f"Retrieved {found} sentences." if found else "No new sentence matches the task.")


async def search_web(work: Work) -> Outcome:
    """Search the web for the task's own words, leaving out the rules for the reply."""
    task = work.state.setup.task
    rules = " ".join(rule.describe() for rule in task.constraints)
    query = " ".join([sentence for sentence in sentences(task.prompt) if sentence not in rules][:2])[:300]
    call = await work.call_tool("web_search", {"query": query or task.prompt[:300]})
    tattoo = work.tattoo
    for line, url in zip(call.text.splitlines(), call.evidence, strict=False):
        tattoo = tattoo.propose(line, work.turn.name, evidence=[url], status="supported")
    return Outcome(tattoo, call.error or f"Found {len(call.evidence)} pages.")


async def check_support(work: Work) -> Outcome:
    """Refuse an answer with a name or number that its evidence lacks, and search again."""
    task, tattoo = work.state.setup.task, work.tattoo
    notes = [a.text for a in tattoo.active if a.evidence or a.kept or "=" in a.text]
    long = work.state.setup.hides_documents
    evidence = "\n".join((task.prompt, *notes) if long else (task.source, *notes))
    answer, known = tattoo.answer or "", set(numbers_in(evidence))
    sheet = Worksheet()
    sheet.redo(answer)
    for equation in sheet.equations:
        if equation.right and known.issuperset(equation.operands):
            known.add(equation.claimed)
    invented = [
        name for name in names(f"the {answer}") if " " in name and name.casefold() not in evidence.casefold()
    ]
    invented += [str(number) for number in numbers_in(answer) if number not in known and number > 10]
    new = content_terms(answer) - content_terms(f"{task.prompt} {tattoo.goal}")
    if long and not new & content_terms(" ".join(notes)):
        invented.append(shorten(answer, 80))
    if not invented:
        summary = "Every name and number in the answer is in the evidence."
        return Outcome(tattoo, summary, verdict=None if task.constraints else "pass", settle=True)
    if long and new:  # An answer that only echoes the question is no sign that evidence is missing.
        tattoo = await _search(work, work.goal)
    critique = "Use only names and numbers that the text gives." if new else "Do not repeat the question."
    return Outcome(
        tattoo.but(critique=critique), f"Not in the evidence: {invented[0]}.", verdict="fail", merit=0.1
    )


async def _search(work: Work, query: str) -> Tattoo:
    setup, started = work.state.setup, time.perf_counter()
    index = await asyncio.to_thread(index_for, setup.task.documents, 1)
    passages = [hit.passage for hit in index.search(query, setup.recipe.switches.passages)]
    record_search(work, "bm25_search", {"query": query}, passages, started)
    return quote(work, passages, "supported")


def quote(work: Work, passages: Sequence[Passage], status: Status) -> Tattoo:
    """The Tattoo with these sentences in it, in the documents' order."""
    tattoo = work.tattoo
    for passage in sorted(passages, key=lambda passage: (passage.source, passage.start)):
        tattoo = tattoo.propose(passage.text, work.turn.name, evidence=[passage.ref], status=status)
    return tattoo


def record_search(
    work: Work, tool: str, arguments: dict[str, str], passages: Sequence[Passage], started: float
) -> None:
    text = "\n".join(passage.text for passage in passages)
    references = tuple(passage.ref for passage in passages)
    seconds = time.perf_counter() - started
    work.record(ToolCall(name=tool, arguments=arguments, text=text, evidence=references, seconds=seconds))
