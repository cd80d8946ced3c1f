"""Turning a claim into a question: its name or number is blanked out, for a Critic to fill in blind."""

import re
from dataclasses import dataclass

BLANK = "____"
_NUMBER = re.compile(r"(?<![\w.])\d+(?:,\d{3})*(?:\.\d+)?")
_NAME = re.compile(r"\b[A-Z][a-z]+(?:[ -][A-Z][a-z]+)*")
_OPENERS = re.compile(
    r"(?:The|An?|In|On|At|Of|It|Its|One|Each|Every|All|By|For|There|This|That|Which|Who)\b ?"
)
_COMPARISON = re.compile(
    r"\b(?:(?P<above>above|over|more than|after|later than|at least)"
    r"|below|under|less than|fewer than|before|earlier than|at most) (?=[$€£]?$)"
)


@dataclass(frozen=True)
class Blank:
    question: str
    """The claim with the blank in it."""
    value: str
    numeric: bool
    relation: str = "="
    """How the true value stands to `value`, if the claim holds: `=`, `>` or `<`."""


def numbers(text: str) -> list[str]:
    return [number.replace(",", "") for number in _NUMBER.findall(text)]


def names(text: str) -> list[str]:
    """Capitalised phrases. A lone word that opens a sentence counts only if it has its capital elsewhere."""
    found = []
    for match in _NAME.finditer(text):
        name = _OPENERS.sub("", match[0], count=1) if _OPENERS.match(match[0]) else match[0]
        opens = name == match[0] and text[max(0, match.start() - 2) : match.start()].strip() in (
            "",
            ".",
            "?",
            "!",
            ":",
        )
        if name and not (opens and " " not in name and not re.search(rf"[a-z,] {name}\b", text)):
            found.append(name)
    return found


def blank_out(claim: str, source: str) -> Blank | None:
    """The claim's last number, or else its last name, as a blank. None if it has neither."""
    if matches := list(_NUMBER.finditer(claim)):
        before, after = claim[: matches[-1].start()], claim[matches[-1].end() :]
        relation = "="
        if comparison := _COMPARISON.search(before):
            before = before[: comparison.start()] + before[comparison.end() :]
            relation = ">" if comparison["above"] else "<"
        return Blank(before + BLANK + after, matches[-1][0].replace(",", ""), True, relation)
    known = [name for name in names(source) if re.search(rf"\b{name}\b", claim)]
    if not (found := [*names(claim), *known]):
        return None
    name = max(found, key=lambda name: (claim.rfind(name) + len(name), len(name)))
    before, _, after = claim.rpartition(name)
    return Blank(before + BLANK + after, name, False)
