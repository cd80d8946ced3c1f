"""The one table of units, and the reader of the unit beside a number.

It is a table, as Pint takes a second to load and reads "a", "in" and "cats" as units.
"""

import re
from dataclasses import dataclass
from fractions import Fraction

# Each kind's sizes in one base unit. Names with a star take metric prefixes: the first is the symbol.
_SIZES = {
    "mass": "*g gram gramm=1, kilo=1000, t tonne=1e6, lb pound=453.59237, oz ounce=28.349523125",
    "length": "*m metre meter=1, inch inches=0.0254, ft foot feet=0.3048, yd yard=0.9144, mi mile=1609.344",
    "time": "*s sec second=1, min minute=60, h hr hour=3600, day=86400, week=604800, month=2629800, "
    "yr year=31557600, decade=315576000",
    "area": "ha hectare=1e4, acre=4046.8564224",
    "volume": "*l litre liter=0.001, cc=1e-6, gal gallon=0.003785411784, quart=0.000946352946, "
    "pint=0.000473176473, cup=0.0002365882365",
    "length/time": "mph=0.44704, kph kmh=5/18, knot=463/900",
    "temperature": "°C celsius centigrade=1, °F fahrenheit=5/9, K kelvin=1",
    "angle": "° deg degree=1, rad radian=57.29577951308232",
    "percent": "% percent prozent=1",
    "dollars": "$ USD dollar=1, ¢ cent=0.01",
    "euros": "€ EUR euro=1",
    "sterling": "£ GBP=1, pence=0.01",
    "yen": "¥ JPY yen=1",
    "data": "*B byte=1, bit=1/8",
    "energy": "*J joule=1, *Wh watt-hour=3600, *cal calorie=4.184",
    "power": "*W watt=1",
    "frequency": "*Hz hertz=1",
    "force": "*N newton=1",
    "pressure": "*Pa pascal=1, bar=1e5, atm=101325",
    "voltage": "*V volt=1",
    "current": "*A amp ampere=1",
}
_PREFIXES = "µ micro 1e-6, m milli 1e-3, c centi 1e-2, k kilo 1e3, M mega 1e6, G giga 1e9, T tera 1e12"
_ZEROS = {"°C": Fraction("273.15"), "°F": Fraction("459.67") * 5 / 9}
MONEY = ("dollars", "euros", "sterling", "yen")


@dataclass(frozen=True)
class Unit:
    kind: str
    """Quantities of one kind can be converted and added up."""
    size: Fraction
    zero: Fraction = Fraction(0)

    def convert(self, value: Fraction, to: "Unit") -> Fraction | None:
        """None if the two are of different kinds."""
        return (value * self.size + self.zero - to.zero) / to.size if self.kind == to.kind else None


def _table() -> dict[str, Unit]:
    units: dict[str, Unit] = {}
    for kind, entries in _SIZES.items():
        for entry in entries.split(", "):
            names, size = entry.split("=")
            symbol, *words = names.lstrip("*").split()
            prefixes = [prefix.split() for prefix in _PREFIXES.split(", ")] if names[0] == "*" else []
            for short, long, factor in [*prefixes, ("", "", "1")]:
                unit = Unit(kind, Fraction(size) * Fraction(factor), _ZEROS.get(symbol, Fraction(0)))
                units |= dict.fromkeys((short + symbol, *(long + word for word in words)), unit)
    return units


_UNITS = _table()
_NAME = r"(?:[^\W\d]+(?:-hours?)?|[%$€£¥¢])"
_WRITTEN = re.compile(
    r"[ -]?(?P<all>(?:°|degrees?|deg) ?(?P<scale>[CF]\b|(?i:celsius|centigrade|fahrenheit))|°|per ?cent\b"
    rf"|(?:(?P<shape>square|sq\.?|cubic) )?(?P<name>{_NAME})(?:\^\{{?(?P<power>[23])\}}?)?"
    rf"(?:(?:/| per | an? )(?P<per>{_NAME}))?)"
)


def _simple(name: str) -> Unit | None:
    forms = [name, name.lower()] if len(name) > 1 or name == "L" else [name]
    forms += [name.lower().removesuffix("s")] if len(name) > 2 else []
    return next((_UNITS[form] for form in forms if form in _UNITS), None)


def unit_after(text: str, position: int) -> tuple[Unit, int] | None:
    """The unit that follows a number ending at `position`, such as km/h or square feet, and its end."""
    if not (match := _WRITTEN.match(text, position)):
        return None
    if not match["name"]:
        name = f"°{match['scale'][0].upper()}" if match["scale"] else match["all"].replace(" ", "")
        return _UNITS[name], match.end()
    if not (unit := _simple({"C": "°C", "F": "°F"}.get(match["name"], match["name"]))):
        return None
    power = int(match["power"] or (3 if match["shape"] == "cubic" else 2 if match["shape"] else 1))
    if power > 1 and unit.kind == "length":
        unit = Unit("area" if power == 2 else "volume", unit.size**power)
    if per := _simple(match["per"] or ""):
        return Unit(f"{unit.kind}/{per.kind}", unit.size / per.size), match.end()
    return unit, max(match.end("name"), match.end("power") + text.startswith("}", match.end("power")))


def unit_of(text: str, start: int, end: int) -> Unit | None:
    """The unit of the number with this span: the one after it, or else a currency sign before it."""
    if found := unit_after(text, end):
        return found[0]
    sign = re.search(r"[$€£¥]", text[max(start - 1, 0) : end])
    return _UNITS[sign[0]] if sign else None


def unit_named(name: str) -> Unit | None:
    found = unit_after(name, 0)
    return found[0] if found and found[1] == len(name) else None


def units_in(text: str) -> list[Unit]:
    """Every unit that a text names, with a number or without. Those of a rate, as in km/h, come apart."""
    found = (
        _simple(word[0])
        for word in re.finditer(_NAME, text)
        # A lone letter is a unit only after a number or a slash.
        if len(word[0]) > 1
        or not word[0].isalpha()
        or re.search(r"[\d/] ?$", text[max(word.start() - 2, 0) : word.start()])
    )
    return [unit for unit in found if unit]
