"""The one reader of sentences."""

import re
from collections.abc import Iterator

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
_NEGATION = re.compile(
    r"(?i)\b(?:not|no|never|none|nobody|nothing|neither|nor|cannot|without|false|untrue|wrong|incorrect"
    r"|nicht|kein\w*|nie|falsch|non|pas|faux|não|nunca|falso|niet|geen)\b|n['’]t\b|≠"
)


def sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text)]


def is_negated(text: str) -> bool:
    """Whether the text may deny what it says. It is a reason to leave a text alone, and proves nothing."""
    return _NEGATION.search(text) is not None


def sentence_spans(text: str) -> Iterator[Span]:
    """Each sentence without the space around it. One that is too long for a passage comes in parts."""
    for start, end in whole_sentence_spans(text):
        yield from _pieces(text, start, end)


def whole_sentence_spans(text: str) -> Iterator[Span]:
    """The text cut at the end of each sentence, however long that is."""
    start = 0
    for boundary in _BOUNDARY.finditer(text):
        if not boundary["stop"] or _ends_sentence(text, boundary):
            yield start, boundary.end()
            start = boundary.end()
    yield start, len(text)


def _ends_sentence(text: str, stop: re.Match[str]) -> bool:
    at, after = stop.span()
    if stop[0] != ".":
        return not _LOWER_CASE_NEXT.match(text, after)
    before = max(0, at - 14)
    if _INITIAL.search(text, before, at) and _AFTER_INITIAL.match(text, after):
        return False
    # "approx. five" goes on, but text written all in lower case still has sentences.
    last = text[at - 1 : at]
    short_word = (last.isalnum() and " " in text[max(0, at - 7) : at]) or last == "."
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
