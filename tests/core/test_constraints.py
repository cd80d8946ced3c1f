from typing import get_args

import pytest
from pydantic import ValidationError

from core.constraints import Rule, check_rules
from core.constraints.rule import Kind

AGE = {"type": "object", "properties": {"age": {"type": "integer"}}, "required": ["age"]}
EXAMPLES = [
    ({"kind": "words", "max": 3}, "- It's well-known - yes", "one two three four"),
    ({"kind": "sentences", "exactly": 2}, "Dr. Lee paid 3.50 today. Why?", "One. Two. Three."),
    ({"kind": "lines", "exactly": 2}, "a\n\nb\n", "a"),
    ({"kind": "bullets", "exactly": 2}, "**Title**\n- a\n* b\n* * *", "- a"),
    ({"kind": "numbered", "min": 2}, "1. a\n2) b", "1. a\n2.5 kg"),
    ({"kind": "paragraphs", "exactly": 3}, "a\nb\n\nc\n***\nd", "a\nb\nc"),
    ({"kind": "characters", "max": 3}, "abc\n", "abcd"),
    ({"kind": "highlights", "min": 2}, "*a* and **b**", "* a\n* b"),
    ({"kind": "placeholders", "min": 1}, "Dear [name]", "Dear []"),
    ({"kind": "capital_words", "max": 1}, "an OK day", "AN OK day"),
    ({"kind": "sections", "text": "Part", "min": 2}, "Part 1 a Part 2 b", "Part 1 a Part 1 b"),
    ({"kind": "parts", "text": "***", "exactly": 2}, "a *** b", "a *** a"),
    ({"kind": "frequency", "text": "war", "exactly": 2}, "War, war and warmth", "war and warmth"),
    ({"kind": "letter", "text": "z", "min": 2}, "Zigzag", "zoo"),
    ({"kind": "include", "values": ["ice cream", 192]}, "192 Ice\ncream", "1920 ice cream"),
    ({"kind": "include", "values": "東京"}, "私は東京にいる", "大阪"),
    ({"kind": "exclude", "values": "cat"}, "a category", "a Cat."),
    ({"kind": "one_of", "values": ["yes", "no"]}, "**Yes.**", "yes or no"),
    ({"kind": "starts_with", "text": "Dear"}, '"Dear Sam', "Dearest Sam"),
    ({"kind": "ends_with", "text": "end"}, "The end.", "The weekend"),
    ({"kind": "paragraph_start", "text": "So", "index": 2}, "A\n\nSo b", "So b"),
    ({"kind": "postscript", "text": "P.S."}, "Bye\np. s. hello", "Bye"),
    ({"kind": "lowercase"}, "quiet 1", "Quiet"),
    ({"kind": "uppercase"}, "LOUD 1", "LOUd"),
    ({"kind": "no_commas"}, "a b", "a, b"),
    ({"kind": "quoted"}, '"a"', '"a" b'),
    ({"kind": "title"}, "<<Rain>> falls", "<<>> falls"),
    ({"kind": "pattern", "text": r"\d{4}"}, "2024", "in 2024"),
    ({"kind": "each_line", "text": r"\w+=\d"}, "a=1\nb=2", "a=1\nb"),
    ({"kind": "json"}, "```json\n[1]\n```", "Here: [1]"),
    ({"kind": "json"}, "{}", "NaN"),
    ({"kind": "json", "values": ["a", "b"]}, '{"a": 1, "b": 2}', '{"a": 1}'),
    ({"kind": "json", "json_schema": AGE}, '{"age": 3}', '{"age": "3"}'),
    ({"kind": "csv", "values": ["a", "b"], "exactly": 1}, 'a, b\n1,"2,3"', "a,b\n1,2,3"),
    ({"kind": "csv"}, "a,b\n1,2", "just prose"),
]


def test_every_kind_has_an_example():
    assert {fields["kind"] for fields, _, _ in EXAMPLES} == set(get_args(Kind))


@pytest.mark.parametrize(("fields", "good", "bad"), EXAMPLES)
def test_a_rule_tells_good_from_bad(fields, good, bad):
    rule = Rule(**fields)
    results = [check_rules([rule], text)[0] for text in (good, bad, " ")]
    assert [result.passed for result in results] == [True, False, False]
    assert rule.describe() in results[1].reason
    assert Rule.model_validate_json(rule.model_dump_json()) == rule


def test_a_reason_says_what_to_do_without_showing_the_reply():
    rules = [Rule(kind="words", max=1), Rule(kind="json", json_schema=AGE)]
    words, schema = check_rules(rules, '{"age": "secret"}')
    assert words.reason == "The reply had 2, which is too many. Write at most 1 word."
    assert "at age" in schema.reason
    assert "secret" not in schema.reason


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"kind": "words"}, "needs min, max or exactly"),
        ({"kind": "words", "min": 3, "max": 2}, "min is above max"),
        ({"kind": "lowercase", "text": "x"}, "takes no text"),
        ({"kind": "include", "values": [" "]}, "empty"),
        ({"kind": "pattern", "text": "("}, "not a regular expression"),
        ({"kind": "pattern", "text": "((a{999}){999}){999}"}, "repeats more than"),
        ({"kind": "json", "json_schema": {"type": "thing"}}, "not a JSON Schema"),
        ({"kind": "json", "json_schema": {"$ref": "other.json"}}, "points outside"),
    ],
)
def test_a_bad_rule_is_refused(fields, message):
    with pytest.raises(ValidationError, match=message):
        Rule(**fields)


def test_a_runaway_pattern_fails_its_rule(monkeypatch):
    monkeypatch.setattr("core.basics.limits.REGEX_SECONDS", 0.01)
    slow = r"^(a|aa)+$"
    rules = [Rule(kind="pattern", text=f'"{slow[1:]}'), Rule(kind="json", json_schema={"pattern": slow})]
    assert all("too long" in result.reason for result in check_rules(rules, f'"{"a" * 80}!"'))


def test_a_schema_that_refers_to_itself_for_ever_fails_its_rule():
    assert not check_rules([Rule(kind="json", json_schema={"$ref": "#"})], "1")[0].passed
