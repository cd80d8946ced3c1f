from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.text.answers import answer_key, final_number, final_numbers, same_answer, stated_answer


@pytest.mark.parametrize(
    ("reply", "stated"),
    [
        ("3 + 4 = 7\n#### 7", "7"),
        (r"So $\boxed{\frac{1}{2}}$.", r"\frac{1}{2}"),
        ("**Final Answer:** Paris\n\nI hope this helps.", "Paris"),
        ("**Answer**:\n\nx = 1\ny = 2", "x = 1\ny = 2"),
        ("Answer: 3. No, the answer is 4", "4"),
        ("Answer: 3\nAnswer:", "3"),
        ("#### Step 1\nAdd them.\nThat makes 7.", None),
        ("I cannot answer that.", None),
        ("The answer isn't clear.", None),
        ('{"answer": "Paris", "confidence": 0.9}', "Paris"),
    ],
)
def test_stated_answer(reply, stated):
    assert stated_answer(reply) == stated


@pytest.mark.parametrize(
    ("reply", "number"),
    [
        ("0", 0),
        ("It costs $1,234.50.", "1234.5"),
        ("-$5", -5),
        ("$-5", -5),
        ("The change is −12 degrees", -12),
        ("1 234 567", 1234567),
        (r"\boxed{1{,}200}", 1200),
        (r"\boxed{-\frac{3}{4}}", "-3/4"),
        (r"\boxed{192 \text{ m}^2}", 192),
        ("192 m²", 192),
        ("2 1/2 cups", "5/2"),
        ("about 1.5 million", 1_500_000),
        (r"3 \times 10^{4}", 30_000),
        ("twelve", 12),
        ("16 - 3 - 4 = 9 eggs, and 9 * 2 = 18 dollars.", 18),
        ("She earns $540 in 3 weeks.", 540),
        ("After 5 days, the total is 80 for the 4 of them.", 80),
        ("Tom has 12 apples left after giving away 3.", 12),
        ("He pays 64 dollars to buy 16 glasses.", 64),
        ("The 3 boys have 12 apples.", 12),
        ("The answer is 18 because 9 * 2 is not 20.", 18),
        ("The answer is 18 (9 eggs at $2).", 18),
        ("The answer is 18. I checked it 2 times.", 18),
        ("It is 13, not 12.", 13),
        ("The pond will be 6 cm lower after draining from 2:00 PM to 4:00 PM.", 6),
        ("Answer: 6 * 7 = 42", 42),
        ("60 - 35 = 25 miles lie between the stops.", 25),
        ("It comes to 42.\nLet me know if you need more!", 42),
        ("It comes to 42.\nConfidence: 0.9", 42),
        ('{"steps": "6 * 7", "answer": 42, "confidence": 0.9}', 42),
        ("1. Add them.\n2. We get 7.\n3. Done.", 7),
    ],
)
def test_the_final_number_is_not_one_met_on_the_way(reply, number):
    assert final_numbers(reply) == [Fraction(number)]


@pytest.mark.parametrize(
    "reply",
    [
        "12 or 13",
        "12, 13, 14",
        "12 13",
        "11\n12\n13",
        "12-13",
        "The answer is 12, 13 or 14",
        "It is 12 and 13.",
        "It is 12. Or maybe 13.",
        "Answer: 12 (or 13)",
        "between 12 and 13",
        "Answer: 12\n13",
        "It could be 12, but it might be 13.",
        r"\boxed{12} or \boxed{13}",
        "- 12\n- 13",
    ],
)
def test_a_hedge_gives_several_numbers(reply):
    assert len(final_numbers(reply)) > 1


@pytest.mark.parametrize(
    "reply", ["", "No idea.", "It is not 12.", "I got 12. Final answer: unknown", "9" * 5000, "H2O"]
)
def test_no_final_number(reply):
    assert final_number(reply) is None


def test_replies_with_one_final_answer_share_a_key():
    groups = [
        ["1,200", "So 600 * 2 = $1200.00.", r"\boxed{1200}", "Answer: 1200 dollars"],
        ["(B)", "B", "I think hard. The answer is (B) the quail.", "Answer: b", "So it must be (B)."],
        ["Paris", "Final answer: **paris**."],
        ['{"a": 1, "b": 2}', '```json\n{"b":2,"a":1}\n```'],
        ["Gate 7"],
        ["Pier 7"],
        ["Answer: x=1, y=2"],
        ["Answer: x=3, y=2"],
    ]
    keys = [{answer_key(reply) for reply in group} for group in groups]
    assert [len(key) for key in keys] == [1] * len(groups)
    assert len(set.union(*keys)) == len(groups)


@given(st.integers(-(10**40), 10**40), st.sampled_from(["{}", "So 2 + 2 = 4. Answer: {:,}.", "It is ${:,}"]))
def test_any_integer_is_read_exactly(number, form):
    assert final_number(form.format(number)) == number


@given(st.lists(st.sampled_from([*"019.,/-e{}()= \n$^", r"\boxed{", r"\frac", "####", "Answer:", "or"])))
def test_a_last_marker_sets_the_key_whatever_comes_before(pieces):
    assert answer_key("".join(pieces) + "\nAnswer: 1,200") == "1200"


def test_a_locale_is_followed():
    assert final_number("Es sind 1.250,5 Mio. Euro", "de") == 1_250_500_000
    assert answer_key("Antwort: 3,5", "de") == answer_key("Answer: 3.5")


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("$1,200.00", "So the answer is 1200.", True),
        ("33.33", "33.333333333333336", True),
        ("1/3", "0.333", True),
        ("0.3", "0.30000000000000004", True),
        ("twelve", "12.0", True),
        ("2.5 km", "2500 m", True),
        ("75%", "0.75", True),
        ("(B) the quail", "b", True),
        ("**Yes**, 7 is prime.", "True", True),
        ("New York, NY.", "new york NY", True),
        ("['ash', 'elm']", "ash elm", True),
        ("3", "3.3", False),
        ("100", "100.5", False),
        ("9876543210", "9876543211", False),
        ("5", "-5", False),
        ("2.5 km", "2.5 m", False),
        ("12 or 13", "13", False),
        ("3, 5, 9", "9, 5, 3", False),
        ("Gate 7", "Pier 7", False),
        ("No divisor fits", "no", False),
        ("Yes, 7.", "No, 7.", False),
        ("] )", ") ]", False),
        ("C++", "C#", False),
        ("", "", False),
    ],
)
def test_whether_two_answers_are_the_same(one, other, same):
    assert (same_answer(one, other), same_answer(other, one)) == (same, same)


def test_each_answer_is_read_in_its_locale():
    assert same_answer("1.250 Schrauben", "1250", "de") and not same_answer("1.250", "1250")
    assert same_answer("1,125", "1.125", "de", other_locale="en") and same_answer("Ja.", "True", "de")
