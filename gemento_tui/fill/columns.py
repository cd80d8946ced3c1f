"""What a whole column of extracted values says about each one."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from tools.filling.places import ABSENT, Found

_UNUSUAL, _FEWEST = 0.6, 10


def in_company(column: Sequence[Found]) -> list[Found]:
    """Without the values that were made up, and with more doubt on those unlike the rest."""
    placed = Counter(_shape(one) for one in column if one.place)
    # A field that is seldom in its row, such as a summary, is the model's own to word.
    worded = sum(one.doubt >= ABSENT for one in column) > 2 * placed.total()

    def judged(one: Found) -> Found:
        if one.doubt >= ABSENT:
            return replace(one, doubt=_UNUSUAL) if worded and not one.invented else replace(one, value=None)
        odd = one.place and placed.total() >= _FEWEST and 4 * placed[_shape(one)] < max(placed.values())
        return replace(one, doubt=max(one.doubt, _UNUSUAL)) if odd else one

    return list(map(judged, column))


def _shape(found: Found) -> frozenset[str]:
    """Whether it has codes, capitalised words and other words: `my order A-17` is no `A-17`."""
    return frozenset(
        "code" if re.search(r"\d", word) else "name" if word[0].isupper() else "word"
        for word in str(found.value).split()
    )
