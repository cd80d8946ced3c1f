"""Checks that search the documents or the web, and that hold an answer to what was found."""

import asyncio
import time
from collections.abc import Sequence

from core.answers import numbers_in
from core.engine.blanks import names, numbers
from core.engine.work import Outcome, Work
from core.passages import Passage, sentences
from core.tattoo import Status, Tattoo
from core.text import shorten
from core.tool import ToolCall
from tools.checks.words import content_terms
from tools.retrieval.entities import Key, Mentions, key_of, mentions_in
from tools.retrieval.index import index_for

_MOST_LEADS = 5
_COMMON_NAME = 40
"""Sentences. A name in more than this is the documents' subject, and leads nowhere in particular."""


async def retrieve(work: Work) -> Outcome:
    """Put the sentences that best match the task into the Tattoo."""
    tattoo = await _search(work, work.state.setup.task.prompt)
    found = len(tattoo.assertions) - len(work.tattoo.assertions)
    return Outcome(tattoo, f"Retrieved {found} sentences." if found else "No new sentence matches the task.")


async def follow_names(work: Work) -> Outcome:
    """Take one hop: retrieve the sentences about the newest name, as leads for a role to pick from."""
    task, tattoo, started = work.state.setup.task, work.tattoo, time.perf_counter()
    mentions = await asyncio.to_thread(mentions_in, task.documents)
    trail = [a.text for a in tattoo.active if a.author == work.turn.name]
    texts = [task.prompt, *trail]
    earlier = {key for text in texts[:-1] for key in _names_in(text, mentions)}
    fresh = [key for key in _names_in(texts[-1], mentions) if key not in earlier]
    seen = {a.text for a in tattoo.assertions}
    about = dict.fromkeys(s for key in fresh for s in mentions.sentences[key] if s.text not in seen)
    # A lead says something more: another name, a number, or a word of the question.
    asked = content_terms(task.prompt) - {term for key in (*earlier, *fresh) for term in key} - {"nam"}
    leads = [
        s for s in about if len(mentions.entities[s]) > 1 or numbers(s.text) or asked & content_terms(s.text)
    ]
    leads = sorted(leads, key=lambda s: -len(asked & content_terms(s.text)))[:_MOST_LEADS]
    if not leads:
        return Outcome(tattoo, "The trail ends here.") if tattoo.active else await retrieve(work)
    followed = ", ".join(mentions.names[key] for key in fresh)
    _record(work, "graph", {"entity": followed}, leads, started)
    tattoo = _quote(work, leads, "open" if len(leads) > 1 else "supported")
    return Outcome(tattoo, f"{len(leads)} lead{'s' * (len(leads) > 1)} on {followed}.")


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
    invented = [
        name for name in names(f"the {answer}") if " " in name and name.casefold() not in evidence.casefold()
    ]
    invented += [str(number) for number in numbers_in(answer) if number not in known and number > 10]
    if long and not (content_terms(answer) - content_terms(task.prompt)) & content_terms(" ".join(notes)):
        invented.append(shorten(answer, 80))
    if not invented:
        summary = "Every name and number in the answer is in the evidence."
        return Outcome(tattoo, summary, verdict=None if task.constraints else "pass", settle=True)
    if long:
        tattoo = await _search(work, task.prompt)
    critique = "Use only names and numbers that the text gives."
    return Outcome(
        tattoo.but(critique=critique), f"Not in the evidence: {invented[0]}.", verdict="fail", merit=0.1
    )


def _names_in(text: str, mentions: Mentions) -> list[Key]:
    """The documents' names that occur in a text, without those that are part of a longer one."""
    terms = key_of(text[:2000])
    found: list[Key] = []
    position = 0
    while position < len(terms):
        spans = (terms[position : position + length] for length in range(5, 0, -1))
        key = next((key for key in spans if 0 < len(mentions.sentences.get(key, ())) <= _COMMON_NAME), None)
        # A single word must be written as the name is, or "mayor" would match a person called Mayor.
        if key and (len(key) > 1 or mentions.names[key] in text):
            found.append(key)
        position += len(key) if key else 1
    # The first word has a capital whether or not it is a name.
    return [key for key in found if key != terms[:1]] or found


async def _search(work: Work, query: str) -> Tattoo:
    setup, started = work.state.setup, time.perf_counter()
    index = await asyncio.to_thread(index_for, setup.task.documents, 1)
    passages = [hit.passage for hit in index.search(query, setup.recipe.switches.passages)]
    _record(work, "bm25_search", {"query": query}, passages, started)
    return _quote(work, passages, "supported")


def _quote(work: Work, passages: Sequence[Passage], status: Status) -> Tattoo:
    """The Tattoo with these sentences in it, in the documents' order."""
    tattoo = work.tattoo
    for passage in sorted(passages, key=lambda passage: (passage.source, passage.start)):
        tattoo = tattoo.propose(passage.text, work.turn.name, evidence=[passage.ref], status=status)
    return tattoo


def _record(
    work: Work, tool: str, arguments: dict[str, str], passages: Sequence[Passage], started: float
) -> None:
    text = "\n".join(passage.text for passage in passages)
    references = tuple(passage.ref for passage in passages)
    seconds = time.perf_counter() - started
    work.record(ToolCall(name=tool, arguments=arguments, text=text, evidence=references, seconds=seconds))
