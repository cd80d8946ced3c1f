"""Notes taken from the task, or from one chunk of its documents."""

import re

from core.engine.context import Outcome, StepContext
from core.memory.tattoo import Tattoo
from core.plugins.declare import reply_kind
from core.text.document import Document
from core.text.passages import Passage, split_passages
from core.text.working import claims_in

_MOST_FACTS = 6
_MOST_QUOTES = 3
_NOTHING = re.compile(
    r"^\W*none\b|\b(?:no|not any) (?:relevant |useful |specific )?(?:information|facts?|mention)"
    r"|\b(?:does not|doesn't|do not) (?:mention|contain|provide|say|state|specify)|\bI (?:cannot|can't)\b",
    re.IGNORECASE,
)
_WORD = re.compile(r"[\u3040-\u9fff\uac00-\ud7af]|\w{4,}|\d+")


@reply_kind
def facts(reply: str, ctx: StepContext, tattoo: Tattoo) -> Outcome:
    """Each statement becomes an assertion. From a chunk, it is the chunk's own sentence that is kept."""
    lines = [line for line in claims_in(reply) if not _NOTHING.search(line)]
    if not isinstance(chunk := ctx.item, Passage):
        for line in lines[:_MOST_FACTS]:
            tattoo = tattoo.propose(line, ctx.name)
        return Outcome(tattoo, reply)
    # Asked about a chunk that says nothing on the matter, a small model invents an answer or copies it all.
    topic = _words(" ".join((ctx.task.prompt, *(a.text for a in tattoo.active))))
    parts = split_passages([Document(name=chunk.source, text=chunk.text)], 1)
    quotes = dict.fromkeys(quote for line in lines if (quote := _source_of(line, parts)))
    kept = [quote for quote in quotes if topic & _words(quote.text)][:_MOST_QUOTES]
    for quote in kept:
        reference = chunk.ref_of(quote.start, quote.end)
        tattoo = tattoo.propose(quote.text, ctx.name, evidence=[reference], status="supported")
    if len(kept) < len(lines):
        reply += f"\n\nKept {len(kept)}: the rest is not in the passage, or is off the topic."
    return Outcome(tattoo, reply)


def _source_of(line: str, sentences: list[Passage]) -> Passage | None:
    """The sentence that a note restates: the two have at least half of the shorter one's words in common."""
    words = _words(line)
    best = max(sentences, key=lambda sentence: len(words & _words(sentence.text)))
    shared = len(words & _words(best.text))
    return best if shared and 2 * shared >= min(len(words), len(_words(best.text))) else None


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.casefold()))
