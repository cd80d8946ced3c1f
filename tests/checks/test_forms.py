"""Rules of form: mending a reply by rule, and holding a retry to a shape."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.constraints import Rule, check_rules
from tools.techniques.english.rules.repair import repair
from tools.techniques.rules.shape import shape_for
from tools.techniques.shared.grammar import string_pattern

FORM = Rule(kind="pattern", text=r"(?i)town:[^\n]+\n\s*rent:[^\n]+")


@pytest.mark.parametrize(
    ("rule", "text", "mended"),
    [
        (Rule(kind="sentences", max=1), "Sure, here it is:\n\nOne.", "One."),
        (Rule(kind="bullets", min=2, max=2), "Tips:\n1. Go\n2. Stay", "Tips:\n- Go\n- Stay"),
        (Rule(kind="json", values=("day",)), 'It is {"Day": "Friday"}, I think.', '{"day": "Friday"}'),
        (
            Rule(kind="json", json_schema={"properties": {"n": {"type": "number"}}}),
            '{"n": "$1,200"}',
            '{"n": 1200}',
        ),
        (Rule(kind="pattern", text=r"\d{4}-\d\d"), "The end is 2011-10.", "2011-10"),
        (Rule(kind="pattern", text=r"\d\d/\d\d/\d{4}"), "7/3/2026", "07/03/2026"),
        (Rule(kind="pattern", text=r"\d+(;\d+)+"), "7, 19, 42.", "7;19;42"),
        (Rule(kind="one_of", values=("yes", "no")), "Yes, it has no factors.", "yes"),
        (Rule(kind="one_of", values=("spam", "ham")), "It sells pills. Answer: **Spam**", "spam"),
        (
            Rule(kind="json", json_schema={"properties": {"n": {"type": "number"}}}),
            '{"n": "2 million"}',
            '{"n": 2000000}',
        ),
        (Rule(kind="csv", values=("a", "b")), "| a | b |\n| 1,5 | 2 |", 'a,b\n"1,5",2'),
        (Rule(kind="csv", values=("a", "b")), "| a | b |\n|--|--|\n| 1 | 2 |", "a,b\n1,2"),
        (FORM, '"town: Esk", "rent: 5"', "town: Esk\nrent: 5"),
        (Rule(kind="lines", max=1), '{\n  "a": 1\n}', '{"a": 1}'),
        (Rule(kind="starts_with", text="Next:"), "Lunch", "Next: Lunch"),
    ],
)
def test_the_form_is_mended_by_rule(rule, text, mended):
    assert repair([rule], text) == mended
    assert check_rules([rule], mended)[0].passed


@pytest.mark.parametrize(
    ("rule", "text"),
    [
        (Rule(kind="one_of", values=("yes", "no")), "Either yes or no."),
        (Rule(kind="one_of", values=("spam", "ham")), "It is not spam."),
        (Rule(kind="pattern", text=r"\d{3}-\d\d", wording="Use the form 000-00."), "It would be 000-00."),
        (Rule(kind="pattern", text=r"\d+(;\d+)+"), "1,250"),
        (Rule(kind="csv", values=("a", "b")), "a,b"),
        (Rule(kind="json", values=("a",)), '{"a": 4 * 7}'),
        (Rule(kind="include", values=("map",)), "Bring a hat."),
        (Rule(kind="words", max=3), "Jupiter is bigger than Saturn."),
        (Rule(kind="sentences", max=1), "One might think Saturn. It is Jupiter."),
        (Rule(kind="bullets", max=1), "- Saturn is second\n- Jupiter is first"),
        (Rule(kind="exclude", values=("sorry",)), "Sorry, the meeting is off. It was at two."),
        (Rule(kind="each_line", text=r"- \w+"), "- salt\n- but no sugar"),
        (
            Rule(kind="one_of", values=("yes", "no")),
            "7 has no divisors other than 1 and itself, so it is prime.",
        ),
        (Rule(kind="one_of", values=("safe", "risky")), "It is anything but safe."),
        (Rule(kind="one_of", values=("spam", "ham")), "Spam: no."),
        (Rule(kind="pattern", text=r"\d+"), "It is more than 5."),
        (Rule(kind="pattern", text=r"\d+"), "It is -5."),
        (Rule(kind="pattern", text=r"\d+(;\d+)+"), "1,5"),
        (Rule(kind="no_commas"), "It is 1,5 m."),
        (Rule(kind="starts_with", text="go"), "Do not go there."),
        (Rule(kind="ends_with", text="Go"), "Go nowhere."),
        (Rule(kind="json", json_schema={"properties": {"kg": {"type": "number"}}}), '{"kg": "500 g"}'),
    ],
)
def test_mending_never_answers_for_the_model(rule, text):
    assert repair([rule], text) == text


def test_a_number_in_a_json_string_is_read_in_the_locale():
    rule = Rule(kind="json", json_schema={"properties": {"n": {"type": "number"}}})
    assert repair([rule], '{"n": "1.250 €"}', "de") == '{"n": 1250}'


async def test_a_reply_that_is_too_long_is_rewritten_by_the_model(scripted):
    script, rule = ["Jupiter is bigger than Saturn.", "Jupiter is bigger."], Rule(kind="words", max=3)
    session = await scripted.run(
        "auto-rules:sketch_first=false", script, prompt="Is Jupiter or Saturn bigger?", constraints=(rule,)
    )
    assert session.info.answer == "Jupiter is bigger."


@pytest.mark.parametrize(
    ("rule", "data", "written"),
    [
        (FORM, {"town": "Esk", "rent": 5}, "town: Esk\nrent: 5"),
        (Rule(kind="json", values=("a",)), {"a": "é"}, '{"a": "é"}'),
        (Rule(kind="json", json_schema={"type": "array"}), ["x"], '["x"]'),
        (Rule(kind="csv", values=("a", "b")), {"rows": [{"a": "x, y", "b": ",2"}]}, 'a,b\n"x, y",2'),
        (Rule(kind="one_of", values=("yes", "no")), {"answer": "no"}, "no"),
        (Rule(kind="pattern", text=r"\d\d:\d\d"), {"answer": "16:35"}, "16:35"),
        (Rule(kind="each_line", text=r"\w+=\w+"), {"lines": ["a=1", "b=2"]}, "a=1\nb=2"),
        (Rule(kind="numbered", min=2), {"numbered": ["1. Go", "Stay"]}, "1. Go\n2. Stay"),
        (Rule(kind="sentences", min=2), {"sentences": ["Go", "Stay!"]}, "Go. Stay!"),
        (Rule(kind="words", min=3), {"text": "One two three."}, "One two three."),
    ],
)
async def test_a_retry_is_held_to_the_shape_of_the_broken_rule(scripted, rule, data, written):
    session = await scripted.run(
        "auto-rules:sketch_first=false", ["Hmm?", data], prompt="Do it.", constraints=(rule,)
    )
    assert [request.format is not None for request in scripted.model.requests] == [False, True]
    assert (session.info.answer, session.info.stop_reason) == (written, "settled")


@pytest.mark.parametrize("reply", ["town: Esk\nrent: 5", '{"town": "Esk"}', "[]", '"\\ud800"'])
async def test_where_the_server_ignores_the_shape_the_reply_stands(scripted, reply):
    session = await scripted.run("auto-rules:loops=2", ["Hmm?", reply], prompt="Do it.", constraints=(FORM,))
    assert [step.answer for step in session.steps if step.role == "shaper"] == [reply]


@pytest.mark.parametrize(
    "rule",
    [
        Rule(kind="json"),
        Rule(kind="json", json_schema={"properties": {"a": {"pattern": "(?<=x)y"}}}),
        Rule(kind="pattern", text=r"(?s).*https://\S+.*"),
        Rule(kind="pattern", text=r"(?=a)\w+"),
        Rule(kind="pattern", text=r'"\w+"'),
        Rule(kind="pattern", text=r"a+?b"),
        Rule(kind="include", values=("map",)),
    ],
)
def test_a_server_is_sent_no_shape_that_it_might_choke_on(rule):
    assert shape_for([rule], "Hmm?") is None


@pytest.mark.parametrize(
    "pattern", [r"\S+@\S+", r"USD \d+\.\d\d", r"[a-z]+(?:-[\w.]{1,3})*|\(x\)", r"^a.\sb$"]
)
@given(st.data())
@settings(max_examples=15, derandomize=True, deadline=None)
def test_whatever_a_grammar_allows_keeps_the_rule_and_fits_a_json_string(pattern, data):
    text = data.draw(st.from_regex(string_pattern(pattern), fullmatch=True))
    assert re.fullmatch(pattern, text) and not set(text) & set('"\\\n')
