from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tools.techniques.sums.equations import Worksheet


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
        ("42,3970 - 23,5161 = 18,8800", "42,3970 - 23,5161 = 188,809"),
        ("80 - 25% = 55", "80 - 25% = 60"),
        ("12 x 12 = 140", "12 x 12 = 144"),
        ("(12 + 30) * 7 - 5 = 42 * 7 - 5 = 290", "(12 + 30) * 7 - 5 = 42 * 7 - 5 = 289"),
        ("10 - 25 = -14", "10 - 25 = -15"),
        ("10 sold - 25 made = 14 left", "10 sold - 25 made = 15 left"),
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
    st.integers(1, 10**7),
    st.sampled_from("+*×"),
    st.integers(1, 10**5),
    st.integers(0, 10**9),
    st.sampled_from(["", " bolts"]),
)
def test_any_claimed_result_becomes_the_true_one(a, sign, b, claimed, unit):
    (line,) = redone(f"Total = {a:,}{unit} {sign} {b} = {claimed:,}{unit}")
    assert int(line.rpartition("= ")[2].removesuffix(unit).replace(",", "")) == (
        a + b if sign == "+" else a * b
    )


@given(
    st.lists(st.sampled_from([*"0123456789+-*/()=^%$., x", "of", "\\frac{1}{2}", "days"]), max_size=25).map(
        "".join
    )
)
def test_redoing_is_safe_on_any_line(line):
    (result,) = redone(line)
    assert result.count("=") == line.count("=")
