"""Cutting documents into passages that can be found again by a short reference."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from core.text.document import Document
from core.text.sentences import Span, sentence_spans

_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]{1,2}|[^\s\u3040-\u30ff\u3400-\u9fff]{1,20}")
_REF = re.compile(r"d([0-9]{1,9}):([0-9]{1,12})-([0-9]{1,12})")


@dataclass(frozen=True, slots=True)
class Passage:
    ref: str
    """As in `d1:120-340`: the document's number and the offsets, so it holds for any passage size."""
    source: str
    start: int
    end: int
    text: str

    @property
    def document(self) -> int:
        """Its document's number, from 1."""
        return int(self.ref[1:].partition(":")[0])

    def ref_of(self, start: int, end: int) -> str:
        """The reference to a part of it, given by offsets in its own text."""
        return f"d{self.document}:{self.start + start}-{self.start + end}"


def split_passages(documents: Sequence[Document], words: int) -> list[Passage]:
    """Runs of whole sentences, of at most `words` words unless one sentence is longer."""
    return [
        passage_at(number, document, start, end)
        for number, document in enumerate(documents, 1)
        for start, end in _passage_spans(document.text, words)
    ]


def resolve(ref: str, documents: Sequence[Document]) -> Passage | None:
    """The passage that `ref` names, or None if it names none of these documents."""
    if not (match := _REF.fullmatch(ref.strip().strip("[]"))):
        return None
    number, start, end = map(int, match.groups())
    if not (1 <= number <= len(documents) and start < end <= len(documents[number - 1].text)):
        return None
    return passage_at(number, documents[number - 1], start, end)


def passage_at(number: int, document: Document, start: int, end: int) -> Passage:
    return Passage(f"d{number}:{start}-{end}", document.name, start, end, document.text[start:end])


def _passage_spans(text: str, words: int) -> Iterator[Span]:
    first = last = size = 0
    for start, end in sentence_spans(text):
        length = len(_WORD.findall(text, start, end))
        # A passage that is half full ends with its paragraph; a heading joins what follows it.
        if size and (size + length > words or (2 * size >= words and text.count("\n", last, start) > 1)):
            yield first, last
            size = 0
        first, last, size = first if size else start, end, size + length
    if size:
        yield first, last
