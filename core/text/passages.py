"""Cutting documents into sentences and passages that can be found again by a short reference."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from core.protocols.task import Document

Span = tuple[int, int]

_LONGEST_SENTENCE = 600
"""Characters. A longer run with no sentence end is cut at a space."""

_CLOSERS = r"[\"'”’»)\]」』）*_]{0,4}"
_BOUNDARY = re.compile(
    rf"""(?P<stop>[.!?…]{_CLOSERS})(?=\s)
    | [。！？｡।؟](?![。！？]){_CLOSERS}
    | \n(?=[ \t]{{0,40}}(?:\n|[-*+•>]\s|\#{{1,6}}\s|\||\d{{1,3}}[.)]\s))  # a blank line, item or table row
    | ^\#{{1,6}}\ .{{0,200}}$  # a heading
    """,
    re.VERBOSE | re.MULTILINE,
)
# A title, an initial or the number of a list item: the full stop after it ends no sentence.
_ABBREVIATION = re.compile(
    r"(?:\b(?:Mrs?|Ms|Dra?|Prof|Sra?|Jr|St|Mt|Nr|Fig|Gen|Capt|Lt|vs|ca|cf|bzw|e\.g|i\.e|[A-Z]\.[A-Z]|z\. ?B)"
    r"|(?:^|\n)[ \t]*\d{1,3})\Z"
)
_INITIAL = re.compile(r"(?:^|\n|\. |\b(?:by|of|and|with|[A-Z][a-z]{1,9}\.?) )[A-Z]\Z")
_AFTER_INITIAL = re.compile(r" (?!(?:The|An?|It|This|That|They|He|She|We|In|On|Its|If)\b)[A-Z]")
_DAY = re.compile(
    r"(?<=\d)\. (?:Januar|Februar|März|April|Mai|Ju[nl]i|August|(?:Sept|Nov|Dez)ember|Oktober|Jahrhundert)\b"
)
_LOWER_CASE_NEXT = re.compile(r" {1,2}[a-zß-ÿ]")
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


def sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in _sentence_spans(text)]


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
    for start, end in _sentence_spans(text):
        length = len(_WORD.findall(text, start, end))
        # A passage that is half full ends with its paragraph; a heading joins what follows it.
        if size and (size + length > words or (2 * size >= words and text.count("\n", last, start) > 1)):
            yield first, last
            size = 0
        first, last, size = first if size else start, end, size + length
    if size:
        yield first, last


def _sentence_spans(text: str) -> Iterator[Span]:
    start = 0
    for boundary in _BOUNDARY.finditer(text):
        if not boundary["stop"] or _ends_sentence(text, boundary):
            yield from _pieces(text, start, boundary.end())
            start = boundary.end()
    yield from _pieces(text, start, len(text))


def _ends_sentence(text: str, stop: re.Match[str]) -> bool:
    at, after = stop.span()
    if stop[0] != ".":
        return not _LOWER_CASE_NEXT.match(text, after)
    before = max(0, at - 14)
    if _INITIAL.search(text, before, at) and _AFTER_INITIAL.match(text, after):
        return False
    # "approx. five" goes on, but text written all in lower case still has sentences.
    short_word = " " in text[max(0, at - 7) : at] or text[at - 1 : at] == "."
    goes_on = short_word and _LOWER_CASE_NEXT.match(text, after) and not text[max(0, at - 80) : at].islower()
    return not (goes_on or _ABBREVIATION.search(text, before, at) or _DAY.match(text, at))


def _pieces(text: str, start: int, end: int) -> Iterator[Span]:
    """The span without the space around it, in parts if it is too long for a sentence."""
    while start < end:
        cut = end
        if end - start > _LONGEST_SENTENCE:
            half, limit = start + _LONGEST_SENTENCE // 2, start + _LONGEST_SENTENCE
            gaps = (text.rfind(gap, half, limit) for gap in "\n ")
            cut = next((gap for gap in gaps if gap > 0), limit)
        piece = text[start:cut]
        if stripped := piece.strip():
            first = cut - len(piece.lstrip())
            yield first, first + len(stripped)
        start = cut
