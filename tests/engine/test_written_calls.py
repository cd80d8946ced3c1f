import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.basics.errors import UnusableReplyError
from core.engine.calling.arguments import argument_problem, coerced
from core.engine.calling.schemas import simplified
from core.engine.calling.written import words_around, written_calls

ADD = {"type": "object", "properties": {"a": {"type": "integer"}}, "required": ["a"]}
SCHEMAS = {"sums.add": ADD, "now": {"type": "object"}}
ONE, TWO = (f'{{"name": "sums.add", "arguments": {{"a": {n}}}}}' for n in (1, 2))


def read(text):
    return [(call.name, coerced(call.arguments, ADD)) for call in written_calls(text, SCHEMAS)]


@pytest.mark.parametrize(
    "text",
    [
        f"Let me see.\n<tool_call>\n{ONE}\n</tool_call>\n<tool_call>{TWO}</tool_call> Done.",
        f"<tool_call>{ONE[:-1]}<tool_call>{TWO}",
        f"{ONE}</tool_call><tool_call>{TWO}</tool_call>",
        "<tool_call>\n<function=sums.add>\n<parameter=a>\n1\n</parameter>\n</function>\n</tool_call>"
        "<function=sums.add><parameter=a>2</function>",
        '<function=sums.add>{"a": 1}</function><function=sums.add>{"a": "2"}</function>',
        f"[TOOL_CALLS] [{ONE}, {TWO}]",
        '[TOOL_CALLS]sums.add[ARGS]{"a": 1}[TOOL_CALLS]sums.add[CALL_ID]a1b2[ARGS]{"a": 2}',
        f"<|python_tag|>{ONE}; {TWO.replace('arguments', 'parameters')}<|eom_id|>",
        "<|python_tag|>sums.add(a=1)\nsums.add(a=2)",
        "<|tool_call_start|>[sums.add(a=1), sums.add(a=2)]<|tool_call_end|>",
        f"<tool_call>{ONE.replace('.', '_')}<tool_call>sums_add(2)",
        "I will add.\n[sums.add(a=1), sums.add(2)]",
        "```python\nsums.add(a=1)\nsums.add(a='2')\n```",
        f"```json\n[{ONE}, {TWO}]\n```",
        f"First:\n```json\n{ONE}\n```\nThen:\n```\n{TWO.replace(chr(34), chr(39))}\n```",
        f'{{"tool_calls": [{{"type": "function", "function": {ONE}}}, {{"function": {TWO}}}]}}',
    ],
)
def test_each_familys_calls_are_read(text):
    assert read(text) == [("sums.add", {"a": 1}), ("sums.add", {"a": 2})]
    words = [part for part in words_around(text, SCHEMAS) if part]
    assert words in ([], ["Let me see.", "Done."], ["I will add."], ["First:", "Then:"])


@pytest.mark.parametrize(
    "text", ["[now()]", '{"name": "now"}', "<function=now></function>", "[TOOL_CALLS]now[ARGS]{}"]
)
def test_a_call_needs_no_arguments(text):
    assert read(text) == [("now", {})]


def test_markup_inside_a_string_is_no_call():
    inner = f"<tool_call>{ONE}</tool_call>"
    outer = f"<tool_call>{json.dumps({'name': 'now', 'arguments': {'x': inner}})}</tool_call>"
    assert read(outer) == [("now", {"x": inner})] and not any(words_around(outer, SCHEMAS))
    assert read(json.dumps({"the page says": inner})) == []


def test_values_keep_their_braces_and_latex():
    text = r'<tool_call>{"name": "other", "arguments": {"x": "\frac{1}{2} }"}}</tool_call>'
    assert read(text) == [("other", {"x": r"\frac{1}{2} }"})]
    assert read("[now(x=(true, None, -1.5))]") == [("now", {"x": [True, None, -1.5]})]


@pytest.mark.parametrize(
    "text",
    [
        '{"name": "Ada", "arguments": {"for": 2}}',
        '{"name": "sums.add"}',
        '{"name": "sums.add", "description": "Adds.", "parameters": {}}',
        '[{"name": "now", "price": 5}]',
        '{"tool": "hammer", "weight": 2}',
        "[1, 2]",
        "[max(1, 2)]",
        "I would use sums.add(a=1) for that.",
        "```python\nx = sums.add(a=1)\n```",
        "A call goes between `<tool_call>` and `</tool_call>`.",
    ],
)
def test_an_answer_is_not_a_call(text):
    assert read(text) == []


@pytest.mark.parametrize(
    "text",
    [
        "<tool_call>",
        "<tool_call>add them up</tool_call>",
        '<tool_call>{"name": "sums.add", "arguments": {"a": 12',
        f'[TOOL_CALLS][{ONE}, {{"name": "sums.add", "arg',
        "<function=sums.add>one</function>",
        "[sums.add(a=len('ab'))]",
        "[sums.add(1, 2)]",
        "[sums.add(**{'a': 1})]",
        "[sums.add(a={1})]",
    ],
)
def test_a_broken_call_is_unusable(text):
    with pytest.raises(UnusableReplyError):
        read(text)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*'{}[]()"\\\0,=\n', ONE, "now", "<function=", "</tool_call>", "[ARGS]"])))
def test_marked_text_is_a_call_or_unusable_and_never_an_answer(parts):
    try:
        calls = written_calls("<tool_call>" + "".join(parts), SCHEMAS)
    except UnusableReplyError:
        return
    assert calls


@pytest.mark.parametrize(
    ("schema", "value", "expected"),
    [
        ({"type": "integer"}, "5.0", 5),
        ({"type": "integer"}, 5.5, 5.5),
        ({"type": "integer"}, True, True),
        ({"type": "integer"}, "five", "five"),
        ({"type": "number"}, "-1e3", -1000.0),
        ({"type": "boolean"}, "False", False),
        ({"type": "string"}, 12, "12"),
        ({"type": ["integer", "string"]}, "5", "5"),
        ({"anyOf": [{"type": "integer"}, {"type": "null"}]}, None, None),
        ({"type": "array", "items": {"$ref": "#/$defs/n"}}, '["1", 2]', [1, 2]),
        ({}, "5", "5"),
    ],
)
def test_values_take_the_schemas_type_only_where_the_meaning_is_plain(schema, value, expected):
    whole = {"type": "object", "properties": {"x": schema, "y": ADD}, "$defs": {"n": {"type": "integer"}}}
    assert repr(coerced({"x": value, "y": None}, whole)) == repr({"x": expected})


def test_an_odd_schema_is_not_held_against_the_model():
    odd = {"type": "dict", "properties": {"a": True, "b": {"$ref": "#"}, "c": {"required": True}}}
    assert argument_problem(coerced({"a": 1, "c": {}}, odd), odd) == ""
    assert simplified(odd)["type"] == "object" and "$ref" not in str(simplified(odd))
