"""The kinds of quantity, and the words that belong to each."""

import re

from tools.retrieval.words import content_terms

_WORDS = {
    "time": r"(?:second|minute|hour|day|night|week|month|year|decade)s?|(?:hour|dai|week|month|year)ly"
    r"|old|ages?|how long|time|[ap]\.?m|speed|mph|fast",
    "length": r"(?:(?:kilo|centi|milli)?met(?:re|er)|mile|yard|acre|hectare)s?|km|cm|mm|f[oe]{2}t|inch(?:es)?"
    r"|how (?:far|long|tall|high|wide|deep)|distance|length|area|speed|mph",
    "weight": r"(?:(?:kilo|milli)?gram|kilo|tonne|ton|pound|ounce|lb)s?|kg|how heavy|weight",
    "volume": r"(?:(?:milli)?lit(?:re|er)|gallon|pint|quart|cup|ounce)s?|ml|volume",
    "money": r"(?:dollar|cent|euro|pound)s?|how much|money|costs?|price|profit",
}
KINDS = {
    name: re.compile(rf"(?i)\b(?:{words})\b" + "|[$€£¥]" * (name == "money"))
    for name, words in _WORDS.items()
}
"""Quantities of one kind can be converted and added up."""


def kind_at(text: str, number: re.Match[str]) -> str:
    """A key of `KINDS`, `percent`, `count`, or nothing where the unit is left unsaid. A year is a time."""
    before, after = text[max(0, number.start() - 1) : number.start()], text[number.end() : number.end() + 40]
    if after.startswith(("%", " percent")):
        return "percent"
    unit = re.match(r"[ -]([a-z]+)", after)
    for kind, words in KINDS.items():
        if words.match(before) or (unit and words.fullmatch(unit[1])):
            return kind
    counted = unit[1] if unit and content_terms(unit[1]) else ""
    if re.fullmatch(r"1[5-9]\d\d|20\d\d", number[0]) and not counted.endswith("s"):
        return "time"
    return "count" if counted else ""
