import json
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.text.json_reader import read_object

GEMMA = Path(__file__).parents[3] / "shared/data/gemma_replies.jsonl"


@pytest.mark.parametrize(
    ("reply", "text"),
    [
        ('```json\n{"a": "plain"}\n```', "plain"),
        ('With {x} in mind: {"a": "after prose"} Done.', "after prose"),
        (
            r'{"a": "$3 \times \frac{1}{2} \le \beta \neq \text{b} \underline{x}$"}',
            r"$3 \times \frac{1}{2} \le \beta \neq \text{b} \underline{x}$",
        ),
        (r'{"a": "3 \\times 4"}', r"3 \times 4"),
        (r'{"a": "one\nnot two\nthe\tend \u00e9"}', "one\nnot two\nthe\tend é"),
        (r'{"a": "It is $5.\nnot more"}', "It is $5.\nnot more"),
        (r'{"a": "$x \ne y$"}', r"$x \ne y$"),
        ('{"a": "two\nlines"}', "two\nlines"),
        ("{'a': 'single quotes',}", "single quotes"),
        ('{"A": "capital"}', "capital"),
        ('{"verdict": {"a": "wrapped"}}', "wrapped"),
        ('{"b": 1} {"a": "second"}', "second"),
        (r'{"a": "\ud83d"}', "\ufffd"),
    ],
)
def test_the_text_inside_is_not_damaged(reply, text):
    assert read_object(reply, ["a"])["a"] == text


@pytest.mark.parametrize(
    "reply", ["", "null", '["a"]', "No JSON {here}.", pytest.param('{"a":' * 50_000, id="deep")]
)
def test_what_holds_no_object_reads_as_none(reply):
    assert read_object(reply, ["a"]) is None


words = st.lists(
    st.sampled_from(["one", "\n", '"', "\\", "é", "{", "}", " ", "\\frac", "\t", "$"]), max_size=8
).map("".join)


@given(
    st.dictionaries(st.sampled_from("abc"), words | st.integers() | st.booleans(), min_size=1),
    st.sampled_from(["{}", "Sure.\n```json\n{}\n```"]),
)
def test_valid_json_reads_back_exactly(data, frame):
    assert read_object(frame.format(json.dumps(data))) == data


@given(st.text(alphabet="{}[]\":,\\ab1 \n'"))
def test_no_text_crashes_the_reader_or_hides_an_object_before_it(text):
    assert isinstance(read_object(text), dict | None)
    found = read_object(f'{{"key": 1}} {text}', ("key",))
    assert found == {"key": 1}


@pytest.mark.skipif(not GEMMA.exists(), reason="needs the shared data")
def test_real_gemma_replies():
    for row in map(json.loads, GEMMA.read_text().splitlines()):
        found = read_object(row["raw"])
        assert (found is None) == (row["kind"] in ("empty", "prose_no_json")), row["kind"]
        assert not re.search(r"\\[tfb]", json.dumps(found).replace("\\\\", ""))
