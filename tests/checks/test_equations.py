from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tools.techniques.shared.sums.equations import Worksheet


def redone(*lines, given=()):
    sheet = Worksheet(given=given)
    return [sheet.redo(line) for line in lines]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        (
            "Total = 2,374 bolts/day * 346 days = 85,024 bolts",
            "Total = 2,374 bolts/day * 346 days = 821,404 bolts",
        ),
        ("From tickets it is 48,213 × $37 = $1,889,101.", "From tickets it is 48,213 × $37 = $1,783,881."),
        (r"\(1200 \times \frac{3}{4} = 800\)", "1200 × (3 / 4) = 900"),
        (
            "918 dollars (total) - 438 dollars (spent on wells) = 470",
            "918 dollars (total) - 438 dollars (spent on wells) = 480",
        ),
        ("64% of 2000 = 1300 voters", "64% of 2000 = 1280 voters"),
        ("423,970 - 235,161 = 18,8800", "423,970 - 235,161 = 188,809"),
        ("80 - 25% = 58", "80 - 25% = 60"),
        ("**237 * 34 = 8,000**", "**237 * 34 = 8,058**"),
        ("237 boxes * 34 = 8,000 bolts", "237 boxes * 34 = 8,058 bolts"),
        ("a total of 700 kg - 155 kg = 555 kg", "a total of 700 kg - 155 kg = 545 kg"),
        ("-220 + 15 = -215", "-220 + 15 = -205"),
        ("$150 - $475 = -$335", "$150 - $475 = -$325"),
        ("a distance of 3*400=1277 feet", "a distance of 3*400=1200 feet"),
        ("$700/week + $450/week = $1173/week", "$700/week + $450/week = $1150/week"),
        ("1300*.1=$134", "1300*.1=$130"),
        ("12 x 12 = 140", "12 x 12 = 144"),
        ("(12 + 30) * 7 - 5 = 42 * 7 - 5 = 290", "(12 + 30) * 7 - 5 = 42 * 7 - 5 = 289"),
        ("10 - 25 = -14", "10 - 25 = -15"),
        ("10 - 25 = 14 left", "10 - 25 = 15 left"),
        ("So 2 + 3 = 6, and then 6 * 7 = 42.", "So 2 + 3 = 5, and then 5 * 7 = 35."),
        ("Left = Total - Sold = 900 - 111 = 799", "Left = Total - Sold = 900 - 111 = 789"),
    ],
)
def test_a_wrong_result_is_put_right(line, expected):
    assert redone(line) == [expected]


@pytest.mark.parametrize(
    "line",
    [
        "2x + 3 = 11",
        "x + 5 * 3 = 20",
        "100 / 3 = 33.33",
        "7 / 2 = 3 whole boxes",
        "20 / 50 = 40%",
        "80 + 25% = 100",
        "1 + 25% = 1.25",
        "20 / 50 * 100 = 40%",
        "2 hours + 30 minutes = 150 minutes",
        "50 cents * 4 = $2",
        "2 + 3 = 5 * 2 = 10",
        "From 3:15 + 2 = 5",
        "1 1/2 + 2 = 3.5",
        "5 / 0 = 1",
        "2 km + 500 m = 2.5 km",
        "2 km + 500 m = 2500 m",
        "2 + 500 = 2.5 km",
        "2 km + 500 m = 2000 + 500 = 2500",
        "3 km + 200 m + 300 m = 3 + 0.5 = 3.5 km",
        "500 miles + 300 km = 1104.7 km",
        "120 m * 3 = 1181 feet",
        "60 km/h * 150 min = 150 km",
        "4 * 250 g = 1 kg",
        "$200 * 3 = €555",
        "3 * 150 = 7 hours 30 minutes",
        "125 + 30 = 2:35",
        "3 dozen + 4 = 40",
        "3 Dutzend + 400 = 436",
        "3 quarters + 2 dimes = 95 cents",
        "1.5 + 2 million = 3.5 million",
        "500,000 * 4 = 2 million",
        "500,000 * 4 = 2 Millionen",
        "101 + 11 = 1000",
        "777 + 1 = 1000",
        "199 + 1 = 19A",
        "1.250 - 360 = 890",
        "1.250 / 120 = 10",
        "1,250 * 2 = 2,5",
        "1 250 - 360 = 890",
        "On day 3 150 + 20 = 170",
        "350 + 20 = 10 degrees",
        "100 + 200 / 2 = 150",
        "√144 + 200 = 212",
        "sqrt(900 + 1600) = 50",
        "200 mod 7 + 150 = 154",
        "half of 300 + 20 = 170",
        "30 squared + 400 squared = 160900",
        "1234 * 5678 ≈ 7,000,000",
        "237 * 34 = 8,000 when rounded",
        "It is not true that 237 * 34 = 8,000.",
        "12 * 200 = 2400π",
        "200 + 10% + 10% = 242",
        "42,3970 - 23,5161 = 18,8800",
        "if a == 3 + 4 then b >= 9",
    ],
)
def test_what_is_right_or_unclear_is_left_alone(line):
    assert redone(line) == [line]


def test_a_wrong_sign_is_carried_away_too():
    assert redone("672 * 1,148 - 83,519 = -7,863", "Left = -7,863")[1] == "Left = 687,937"


def test_a_correction_is_carried_forward_but_never_into_the_tasks_numbers():
    assert redone("237 * 34 = 8,000", "8,000 - 1,695 = 6,305", "So 6,305 remain.")[1:] == [
        "8,058 - 1,695 = 6,363",
        "So 6,363 remain.",
    ]
    assert redone("3 * 4 = 20", "20 + 1 = 21", given={Fraction(20)})[1] == "20 + 1 = 21"


@given(
    st.integers(10**3, 10**7),
    st.sampled_from("+*×"),
    st.integers(10**3, 10**5),
    st.integers(1, 99),
    st.sampled_from(["", " bolts"]),
)
def test_any_slip_becomes_the_true_result(a, sign, b, slip, unit):
    true = a + b if sign == "+" else a * b
    line = f"Total = {a}{unit} {sign} {b} = {{}}{unit}"
    (result,) = redone(line.format(true - slip))
    # A missed carry can be right in base 16.
    assert result == line.format(true) or int(str(a), 16) + int(str(b), 16) == int(str(true - slip), 16)


def test_a_sum_is_read_and_mended_in_the_tasks_locale():
    sheet = Worksheet(locale="de")
    lines = ["1.250 - 360 = 880", "880 * 2,5 = 2.200", "Es sind 2.200 Euro."]
    assert [sheet.redo(line) for line in lines] == [
        "1.250 - 360 = 890",
        "890 * 2,5 = 2.225",
        "Es sind 2.225 Euro.",
    ]


@pytest.mark.parametrize(
    ("task", "line"),
    [
        ("Add 202 and 11 in ternary.", "202 + 11 = 220"),
        ("Addiere 404 und 11 zur Basis 5.", "404 + 11 = 420"),
        ("Here 2 + 3 = 10 and 7 + 2 = 63. What is 120 + 4?", "120 + 4 = 14880"),
        ("Estimate 237 times 34.", "237 * 34 = 8,000"),
    ],
)
def test_a_task_may_have_an_arithmetic_of_its_own(task, line):
    assert Worksheet.for_task(task, "").redo(line) == line


@given(
    st.lists(st.sampled_from([*"0123456789+-*/()=^%$., x", "of", "\\frac{1}{2}", "days"]), max_size=25).map(
        "".join
    )
)
def test_a_mended_line_needs_no_second_mending(line):
    (once,) = redone(f"237 * 34 = 8000; {line}")
    assert once.startswith("237 * 34 = 8058;") and redone(once) == [once]
