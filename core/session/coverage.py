"""How much of a task's documents an answer rests on.

It is worked out from the stored prompts, so it holds for any recipe, and is no part of the answer.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from core.engine.state import Step, latest_turn
from core.text.document import Document
from core.text.sentences import sentence_spans


class Coverage(NamedTuple):
    read: int
    total: int
    """Both in characters."""

    @property
    def note(self) -> str:
        """Nothing, if all was read."""
        if self.read == self.total:
            return ""
        percent = 100 * self.read // self.total
        share = f"{percent}%" if percent else "Under 1%" if self.read else "None"
        return f"{share} of the documents' text was read ({self.read:,} of {self.total:,} characters)."


def whole_refs(documents: Sequence[Document]) -> tuple[str, ...]:
    """The evidence of a tool call that went through all of each document."""
    return tuple(f"d{number}:0-{len(one.text)}" for number, one in enumerate(documents, 1))


def coverage(documents: Sequence[Document], steps: Sequence[Step]) -> Coverage:
    """Over the latest turn. A prompt that got no usable reply does not count as read."""
    turn = latest_turn(steps)
    passed = {ref for step in turn for call in step.tool_calls for ref in call.evidence}
    calls = (step.calls[-1] for step in turn if step.calls and not step.failure)
    prompts = "\n".join(dict.fromkeys(message.content for call in calls for message in call.request.messages))
    shown = _Shown(prompts)
    read = sum(
        len(one.text) if ref in passed or one.text in prompts else shown.length_of(one.text)
        for one, ref in zip(documents, whole_refs(documents), strict=True)
    )
    return Coverage(read, sum(len(one.text) for one in documents))


class _Shown:
    """What the prompts held. Each showing of a sentence stands for only one of its copies in the text."""

    def __init__(self, prompts: str) -> None:
        self._text = " ".join(prompts.split())
        self._ends: dict[str, int] = {}
        self._latest = 0

    def length_of(self, text: str) -> int:
        """The characters of `text` that were shown. Space counts with what comes before it."""
        length, last, was_shown = 0, 0, None
        for start, piece in _pieces(text):
            is_shown = self._take(piece)
            length += (start - last) * (is_shown if was_shown is None else was_shown)
            last, was_shown = start, is_shown
        return length + (len(text) - last) * (was_shown is not False)

    def _take(self, piece: str) -> bool:
        # Chunks come in order, so looking on from the latest find keeps a long scan linear.
        at = self._text.find(piece, self._ends.get(piece, self._latest))
        if at < 0 and piece not in self._ends:
            at = self._text.find(piece)
        if at >= 0:
            self._ends[piece], self._latest = at + len(piece), at
        return at >= 0


def _pieces(text: str) -> Iterator[tuple[int, str]]:
    """Sentences, cut at line ends too, each with where it starts."""
    for start, end in sentence_spans(text):
        at = start
        for line in text[start:end].split("\n"):
            if piece := " ".join(line.split()):
                yield at, piece
            at += len(line) + 1
