"""Amounts as people write them: "at most 40", "three to five", "300+"."""

import re

from core.text.numbers import in_digits, read_numbers, spelt_numbers

_WORDS = {"a single": 1, "once": 1, "twice": 2}

# Each relation gives the offsets of the lowest and the highest count from the number.
_Offsets = tuple[int | None, int | None]
_AT_MOST: _Offsets = (None, 0)
_AT_LEAST: _Offsets = (0, None)
_BELOW: _Offsets = (None, -1)
_ABOVE: _Offsets = (1, None)
_RELATIONS: dict[str, _Offsets] = {
    **dict.fromkeys(("", "exactly", "precisely", "between"), (0, 0)),
    **dict.fromkeys(("at most", "up to", "within", "maximum of", "maximum", "max", "or fewer"), _AT_MOST),
    **dict.fromkeys(("no more than", "not more than", "no longer than", "or less"), _AT_MOST),
    **dict.fromkeys(("at least", "minimum of", "minimum", "no fewer than", "no less than"), _AT_LEAST),
    **dict.fromkeys(("or more", "or longer", "+"), _AT_LEAST),
    **dict.fromkeys(("under", "fewer than", "less than", "shorter than"), _BELOW),
    **dict.fromkeys(("over", "more than", "longer than", "exceed"), _ABOVE),
}
_RELATION = "|".join(name for name in _RELATIONS if name[:1].isalpha() and not name.startswith("or "))
_NUMBER = rf"(?:\d{{1,3}},\d{{3}}|\d{{1,6}}|{'|'.join(_WORDS)})\b"
AMOUNT = (
    rf"(?P<amount>(?:(?P<relation>{_RELATION}) )?(?P<n>{_NUMBER})"
    rf"(?:(?: to | or | and | ?[-–] ?)(?P<upper>{_NUMBER}))?(?P<plus>\+| or more| or fewer| or less)?)"
)


def with_amounts_in_digits(text: str) -> str:
    """The text as AMOUNT reads it: "a three-line poem" is "a 3-line poem"."""
    apart = re.sub(r"(?i)-(?=word|sentence|line|paragraph|character|bullet)", " ", text)
    return in_digits(text, spelt_numbers(apart))


def to_number(text: str) -> int:
    return _WORDS.get(text.lower()) or int(read_numbers(text)[0].value)


def bounds(match: re.Match[str], tail: str, *, negated: bool) -> dict[str, int]:
    """The `min` and `max` of a match of AMOUNT. Empty where the meaning is in doubt."""
    number = to_number(match["n"])
    relation = (tail or match["plus"] or match["relation"] or "").strip().lower()
    offsets = _RELATIONS[relation]
    if match["upper"]:
        plain = offsets == (0, 0) and not negated
        return {"min": number, "max": to_number(match["upper"])} if plain else {}
    if negated:
        offsets = {_ABOVE: _AT_MOST, _BELOW: _AT_LEAST}.get(offsets, (None, None))
    return {name: number + by for name, by in zip(("min", "max"), offsets, strict=True) if by is not None}
