"""Common units, so that 900 g does not pass for 900 kg and 0.9 t does."""

import re
from fractions import Fraction

from core.text.answers import numbers_in, plain

_SIZES = {
    "mass": {
        "mg milligram": "0.001", "g gram": "1", "kg kilogram kilo": "1000", "t tonne": "1e6",
        "lb pound": "453.59237",
    },
    "length": {
        "mm millimetre millimeter": "0.001", "cm centimetre centimeter": "0.01", "m metre meter": "1",
        "km kilometre kilometer": "1000", "inch inches": "0.0254", "ft foot feet": "0.3048",
        "mi mile": "1609.344",
    },
    "time": {
        "ms": "0.001", "s sec second": "1", "min minute": "60", "h hr hour": "3600", "day": "86400",
        "week": "604800",
    },
    "volume": {"ml millilitre milliliter": "0.001", "l litre liter": "1"},
}  # fmt: skip
UNITS = {
    spelling: (dimension, Fraction(size))
    for dimension, sizes in _SIZES.items()
    for names, size in sizes.items()
    for name in names.split()
    for spelling in ((name, f"{name}s") if len(name) > 1 else (name,))
}
_MEASURE = re.compile(r"(?<![\d.,/])(-?\d[\d.,/]{0,40}) ?([A-Za-z]{1,12})\b")


def in_unit(number: Fraction, answer: str, unit: str) -> Fraction | None:
    """The number, converted from the unit that the answer last gives it. None if that is of another kind."""
    for digits, name in reversed(_MEASURE.findall(plain(answer))):
        if name.lower() in UNITS and numbers_in(digits) == [number]:
            (kind, size), (wanted_kind, wanted_size) = UNITS[name.lower()], UNITS[unit]
            return number * size / wanted_size if kind == wanted_kind else None
    return number
