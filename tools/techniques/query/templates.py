"""The templates that a log's lines were printed from.

The idea is Drain's (He et al., ICWS 2017): lines of equal length that share most of their words are one
template, and the places where they differ are its slots.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

_WORD = re.compile(r"""[^\s=,;()\[\]{}"'<>|]*[^\s=,;()\[\]{}"'<>|:.]""")
_DIGIT = re.compile(r"\d")
_LONGEST = 60
"""Words. What a line has beyond them is in no template."""
_ALIKE = 0.6
_COMPARED = 100
_MOST_SPELLED_OUT = 6


def words_of(line: str) -> list[str]:
    return _WORD.findall(line, 0, 2_000)[:_LONGEST]


@dataclass
class Template:
    words: list[str | None]
    """None marks a slot."""
    lines: list[list[str]] = field(default_factory=list)

    def values(self, place: int) -> list[str]:
        return list(dict.fromkeys(line[place] for line in self.lines))

    def __str__(self) -> str:
        return " ".join(word or self._slot(place) for place, word in enumerate(self.words))

    def _slot(self, place: int) -> str:
        """A slot with few values shows them, since they are what a filter would name."""
        values = self.values(place)
        few = len(values) <= min(_MOST_SPELLED_OUT, len(self.lines) // 3) and max(map(len, values)) <= 20
        return "|".join(values) if few and not any(_is_time(value) for value in values) else "*"


def find_templates(lines: Iterable[list[str]]) -> list[Template]:
    """The templates of these lines' words, the commonest first."""
    by_length: dict[int, list[Template]] = defaultdict(list)
    for line in lines:
        words = [None if _DIGIT.search(word) else word for word in line]
        others = by_length[len(words)]
        likeness = [_likeness(words, other.words) for other in others[:_COMPARED]]
        if max(likeness, default=0) >= _ALIKE:
            template = others[likeness.index(max(likeness))]
            template.words = [a if a == b else None for a, b in zip(words, template.words, strict=True)]
        else:
            others.append(template := Template(words))
        template.lines.append(line)
    return sorted((one for group in by_length.values() for one in group), key=lambda one: -len(one.lines))


def _likeness(line: list[str | None], template: list[str | None]) -> float:
    shared = sum(a is not None and a == b for a, b in zip(line, template, strict=True))
    fixed = len(template) - template.count(None)
    if not fixed:
        return float(line.count(None) == len(line))
    return max(shared / fixed, _ALIKE if shared and shared == fixed - 1 else 0)


def _is_time(value: str) -> bool:
    return bool(re.search(r"\d[-:/]\d", value))
