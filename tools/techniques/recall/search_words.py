"""The model names other words for a task's subject, and Python searches the memory by them.

Where the task wants everything that was said of something, the model then reads the whole memory in parts.
"""

import functools
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from core.basics.errors import UnusableReplyError
from core.engine.context import Outcome, StepContext
from core.engine.scope import Scope
from core.memory.memo import Memo
from core.memory.tattoo import State, Tattoo
from core.plugins.declare import item_source, reply_kind
from core.text.document import Document
from core.text.json_data import record_of
from core.text.json_reader import read_object
from core.text.passages import split_passages
from core.text.strings import counted, estimate_tokens, shorten

_LONGEST = 300
_EVERYTHING = "ALL"
_PART_TOKENS = 400
_LINE_WORDS = 150
_ANSWER_CHARS = 120


class Recalling(State):
    everything: bool = False
    chances: Mapping[str, float] = {}
    """By an entry's id, how likely the model finds it to hold the answer."""


class Part(NamedTuple):
    ids: tuple[str, ...]
    """The entry that each line comes from."""
    text: str


def gist(ctx: StepContext) -> dict[str, str]:
    """Of a long task only the end, where the question usually is, so that the call stays short."""
    return {"question": ctx.task.without_rules(ctx.task.prompt).strip()[-_LONGEST:]}


@reply_kind(shows=gist, whole=False)
def search_words(reply: str, tattoo: Tattoo) -> Outcome:
    words = shorten(reply, _LONGEST)
    if not words.startswith(_EVERYTHING):
        return Outcome(tattoo.replace(search_words=words), words)
    calls = counted(len(_parts(tattoo.memory)), "call")
    tattoo = tattoo.keep(Recalling(everything=True)).replace(search_words=words)
    return Outcome(tattoo, f"{words}\nReading the whole memory takes {calls}.")


@item_source
def memory_part(recalling: Recalling, ctx: Scope) -> list[Part]:
    return _parts(ctx.tattoo.memory) if recalling.everything else []


def _numbers(ctx: StepContext) -> dict[str, Any]:
    count = len(ctx.item.ids)
    number = {"type": "integer", "minimum": 1, "maximum": count}
    return record_of({"lines": {"type": "array", "items": number, "maxItems": count}})


@reply_kind(schema=_numbers, shows=gist, for_each="memory_part")
def memory_lines(reply: str, ctx: StepContext, tattoo: Tattoo) -> Outcome:
    picked = (read_object(reply, ("lines",)) or {}).get("lines")
    if not isinstance(picked, list):
        raise UnusableReplyError('it was not JSON with a list of "lines"')
    ids = dict.fromkeys(key for n, key in enumerate(ctx.item.ids, 1) if n in picked or str(n) in picked)
    return Outcome(naming(ids, tattoo), f"Found: {', '.join(ids) or 'nothing'}")


def naming(ids: Iterable[str], tattoo: Tattoo) -> Tattoo:
    """Entries that are named among the search words stand next to the question."""
    return tattoo.replace(search_words=tattoo.search_words + "".join(f" [{key}]" for key in ids))


@functools.lru_cache(maxsize=4)
def _parts(memory: tuple[Memo, ...]) -> list[Part]:
    """All that the user said, with the start of each answer."""
    parts: list[Part] = []
    for memo in memory:
        if not memo.active or memo.kind == "note":
            continue
        passages = split_passages([Document(name="", text=memo.text)], _LINE_WORDS)
        lines = [" ".join(passage.text.split()) for passage in passages] or [""]
        lines[-1] += f" → {shorten(memo.answer, _ANSWER_CHARS)}" if memo.answer else ""
        for line in lines:
            full = not parts or estimate_tokens(parts[-1].text + line) > _PART_TOKENS
            ids, text = Part((), "") if full else parts.pop()
            parts.append(Part((*ids, memo.id), f"{text}\n{len(ids) + 1}. {line}".lstrip()))
    return parts
