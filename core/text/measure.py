"""What counts as a word, a sentence, a bullet and so on. Every pattern here runs in linear time."""

import re
import unicodedata

from core.text.sentences import whole_sentence_spans

LIST_MARKS = {"bullets": "- ", "numbered": "{}. ", "lines": ""}
"""What opens an item under each kind of rule. The braces take its number."""
_BULLET = re.compile(r"[-*•+]\s+\S")
_NUMBERED = re.compile(r"(?:\*\*)?\d{1,3}[.)](?:\*\*)?\s+")
_RULER = re.compile(r"[-*_ ]+")
_STOP = re.compile(r"[.!?][\"'”’)\]*]{0,3}$|[。！？]$")
# Scripts written without spaces, or with particles joined to the word, have no boundary to look for.
_SPACED_LETTER = r"[^\W_\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]"
_PLAIN_SIGNS = str.maketrans("‘’“”−–", "''\"\"--")


def unfenced(text: str) -> str:
    """The text, without a code fence around the whole of it."""
    text = text.strip()
    if len(text) >= 6 and text.startswith("```") and text.endswith("```"):
        return re.sub(r"^(?:[\w-]*[ \t\r]*\n|(?i:json))", "", text[3:-3]).strip()
    return text


def folded(text: str) -> str:
    """A form for comparing: no case, plain quotes, single spaces."""
    return " ".join(unicodedata.normalize("NFKC", text).translate(_PLAIN_SIGNS).casefold().split())


def occurrences(phrase: str, text: str) -> int:
    """How often a phrase occurs on word boundaries, in any case. 192 is not in 1920 or 192.5."""
    phrase = folded(phrase)
    if not phrase:
        return 0
    before = f"(?<!{_SPACED_LETTER})" if re.match(_SPACED_LETTER, phrase[0]) else ""
    after = f"(?!{_SPACED_LETTER})" if re.match(_SPACED_LETTER, phrase[-1]) else ""
    before += r"(?<!\d\.)" if phrase[0].isdigit() else ""
    after += r"(?!\.0*[1-9]|,\d{3}(?!\d))" if phrase[-1].isdigit() else ""
    return len(re.findall(before + re.escape(phrase) + after, folded(text)))


def _has_content(text: str) -> bool:
    return any(character.isalnum() for character in text)


def words(text: str) -> list[str]:
    """As a word processor counts them, but a lone bullet or dash is no word."""
    return [token for token in text.split() if _has_content(token)]


def lines(text: str) -> list[str]:
    return [line.strip() for line in unfenced(text).splitlines() if line.strip()]


def bullets(text: str) -> list[str]:
    return [line for line in lines(text) if _BULLET.match(line) and not _RULER.fullmatch(line)]


def numbered(text: str) -> list[str]:
    return [line for line in lines(text) if _NUMBERED.match(line)]


def paragraphs(text: str) -> list[str]:
    blocks = "\n".join(line if line.strip("-*_ \t") else "" for line in text.splitlines()).split("\n\n")
    return [block.strip() for block in blocks if _has_content(block)]


def sentences(text: str) -> list[str]:
    """A reply's sentences, without list numbers and the stops between them.

    A line break ends one too, unless the next line goes on in lower case.
    """
    pieces: list[str] = []
    # On its own, "18. That is all" opens with a number and not with a list item.
    is_list = len(numbered(text)) > 1
    for line in lines(text):
        pieces.append(" " if line[0].islower() else "\n")
        marker = _NUMBERED.match(line)
        pieces.append(line[marker.end() :] if marker and is_list else line)
    joined = "".join(pieces).replace("\n", "\n\n; ")  # After the mark, no number is taken for an item's.
    parts = [joined[start:end].strip().removeprefix("; ") for start, end in whole_sentence_spans(joined)]
    return [part for part in (*(_STOP.sub("", part) for part in parts[:-1]), parts[-1]) if _has_content(part)]
