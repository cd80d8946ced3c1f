import json
import operator
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.basics.errors import ToolError
from tools.maths.expression import evaluate, format_number, json_number


@pytest.mark.parametrize(
    ("expression", "shown"),
    [
        ("0.1+0.2", "0.3"),
        ("2^3^2", "512"),
        ("-2**2", "-4"),
        ("2^-2", "0.25"),
        ("6 × 7 ÷ 2 − 1", "20"),
        ("3 x 4", "12"),
        ("3x4", "12"),
        ("2(3+4)", "14"),
        ("$1,250 * 15%", "187.5"),
        ("15% of 80", "12"),
        ("200 * (1 + 15%) * (100% - 50%) + 10% of 50", "120"),
        ("17 % 5", "2"),
        ("17 mod 5 + 17 // 5", "5"),
        ("1,234,567.5 * 2 = ?", "2469135"),
        (r"\frac{1}{3} \times \$1{,}200", "400"),
        (json.loads(r'"\frac{3}{4} \times 8"'), "6"),
        (r"\left(1 + 2\right)^{2} \cdot \sqrt[3]{27}", "27"),
        (r"2\frac{1}{2} + 1½", "4"),
        ("3² + √16", "13"),
        ("１２＋３", "15"),
        ("gcd(120,180)", "60"),
        ("max(1,250, 900)", "1250"),
        ("round(1,250.55)", "1251"),
        ("round(1,250.55 * 3,1)", "3751.7"),
        ("sum([1, 2, 3]) + max((1+2)*3, 4)", "15"),
        ("round(2.5) + round(2.675, 2)", "5.68"),
        ("math.sqrt(2)", "1.41421356237"),
        ("sqrt(1/9) * 3", "1"),
        ("sqrt((10^45 + 1)^2)", str(10**45 + 1)),
        ("(-8)^(1/3)", "-2"),
        ("log(8, 2) + log10(1000) + ln(e)", "7"),
        ("sin(30°) + sin(pi)", "0.5"),
        ("5! + comb(5, 2)", "130"),
        ("1e3 + 2.5e-1", "1000.25"),
        ("2^100", str(2**100)),
        ("10^20 / 3", "33333333333333333333.3333"),
        ("1000 * (1 + 0.05/365)^3650", "1648.66481377"),
        ("1/10^20", "1e-20"),
    ],
)
def test_reads_what_models_write(expression, shown):
    assert format_number(evaluate(expression)) == shown


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        ("9**9**9**9", "digits"),
        ("1e999999999", "digits"),
        ("99999999!", "digits"),
        ("comb(10^9, 10^8)", "digits"),
        ("exp(10^400)", "digits"),
        ("round(1, 10^9)", "digits"),
        ("(1 + 1e-60)^1e60", "digits"),
        ("1/(2-2)", "zero"),
        ("0^-1", "zero"),
        ("sqrt(-1)", "negative"),
        ("ln(0)", "not defined"),
        ("tan(pi/2)", "not defined"),
        ("sqrt(1, 2)", "does not take"),
        ("(1).real", "Unexpected '.'"),
        ("open(1)", "no function"),
        ("3 apples + 2", "'apples'"),
        ("3,5 + 1", "Unexpected ','"),
        ("1 000", "Unexpected '000'"),
        ("2 + 2 = 5", "Unexpected '='"),
        ("(1 + 2", "not closed"),
        ("", "incomplete"),
        ("(" * 500 + "1" + ")" * 500, "nests"),
        ("sqrt " * 300 + "1", "nests"),
        ("1+" * 2000 + "1", "longer"),
        ("200 + 15%", "what it is of"),
        ("$80 - 25% + 3", "what it is of"),
    ],
    ids=lambda text: text[:20],
)
def test_refuses_with_a_hint(expression, cause):
    with pytest.raises(ToolError) as refusal:
        evaluate(expression)
    assert cause in refusal.value.cause
    assert refusal.value.hint


def test_results_are_json_numbers(call):
    results = [call("calculator", expression=e).result for e in ("0.1+0.2", "2^200", "1/3", 7)]
    assert json.loads(json.dumps(results)) == [0.3, 2**200, 1 / 3, 7]


SPELLINGS = {
    operator.add: ["({} + {})"],
    operator.sub: ["({} - {})", "[{}−{}]"],
    operator.mul: ["({}*{})", "({} × {})", r"\left({} \times {}\right)", "(({})({}))"],
    operator.truediv: ["({}/{})", "({} ÷ {})", r"(\frac{{{}}}{{{}}})"],
}
numbers = st.one_of(
    st.integers(-(10**9), 10**9).map(lambda n: (f"{n:,}", Fraction(n))),
    st.integers(0, 10**7).map(lambda n: (f"${n // 100:,}.{n % 100:02}", Fraction(n, 100))),
    st.integers(0, 200).map(lambda n: (f"({n}%)", Fraction(n, 100))),
)


@st.composite
def operations(draw, operands):
    (left, a), (right, b) = draw(operands), draw(operands)
    apply = draw(st.sampled_from([op for op in SPELLINGS if b or op is not operator.truediv]))
    return draw(st.sampled_from(SPELLINGS[apply])).format(left, right), apply(a, b)


@given(st.recursive(numbers, operations, max_leaves=10))
def test_any_spelling_of_a_sum_has_its_exact_value(case):
    text, value = case
    assert evaluate(text) == value


@given(st.fractions())
def test_a_shown_number_reads_back(value):
    assert abs(evaluate(format_number(value)) - value) <= abs(value) / 10**11


PIECES = [*"019.,+-*/^%!(){}=xe \\½²√", "9999", "1e3999", "sqrt", "log(", "comb(", "round(", "tan", r"\frac"]


@given(st.text() | st.lists(st.sampled_from(PIECES)).map("".join))
def test_any_text_gives_a_number_or_a_hint(text):
    try:
        value = evaluate(text)
    except ToolError as refusal:
        assert refusal.hint
    else:
        assert format_number(value) and json.dumps(json_number(value), allow_nan=False)
