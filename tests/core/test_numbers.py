from fractions import Fraction

import pytest

from core.basics.errors import InputError
from core.text.numbers import check_locale, read_numbers
from core.text.units import unit_after, unit_named


@pytest.mark.parametrize(
    ("text", "locale", "found"),
    [
        ("1,250 and 1.250", "", {"1,250": 1250, "1.250": "1.25"}),
        ("1,250 und 1.250", "de", {"1,250": "1.25", "1.250": 1250}),
        ("1'250.5", "de-CH", {"1'250.5": "1250.5"}),
        ("2.501,00 or 3,5 but (6,7)", "", {"2.501,00": 2501, "3,5": "3.5", "6": 6, "7": 7}),
        ("minus twenty-one, $40k, 2½", "", {"minus twenty-one": -21, "40k": 40_000, "2½": "2.5"}),
        (
            "two point zero five, one hundred and six and ten",
            "",
            {"two point zero five": "2.05", "one hundred and six": 106, "ten": 10},
        ),
        ("zwei Komma fünf", "de", {"zwei Komma fünf": "2.5"}),
        ("9 minus 4", "", {"9": 9, "4": 4}),
        ("vingt-deux, 3 milliards", "fr", {"vingt-deux": 22, "3 milliards": 3 * 10**9}),
    ],
)
def test_numbers_come_with_their_spans(text, locale, found):
    numbers = {text[one.start : one.end]: one.value for one in read_numbers(text, locale, prose=True)}
    assert numbers == {written: Fraction(value) for written, value in found.items()}


def test_sums_are_read_in_digits_only():
    assert [number.value for number in read_numbers("two of 1,2,3 and 40k")] == [1, 2, 3, 40]


@pytest.mark.parametrize("name", ["xx", "german", "de_", "../de"])
def test_an_unknown_locale_is_refused(name):
    with pytest.raises(InputError, match="no locale"):
        check_locale(name)


def test_units_convert_within_their_kind():
    assert unit_named("°F").convert(Fraction(212), unit_named("degrees Celsius")) == 100
    assert unit_named("kWh").convert(Fraction(1), unit_named("MJ")) == Fraction("3.6")
    assert unit_named("kg").convert(Fraction(1), unit_named("km")) is None
    assert unit_after("5 km per hour on foot", 1) == (unit_named("km/h"), 13)
    assert [unit_after(f"5 {word}", 1) for word in ("in a box", "a day", "cats")] == [None] * 3
