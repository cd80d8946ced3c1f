import pytest
from pydantic import TypeAdapter

from core.text.json_data import Schema, schema_problem

read = TypeAdapter(Schema).validate_python
PAIR = [{"type": "string"}, {"type": "integer"}]
KEYED = {"patternProperties": {"^k": {"type": "string"}}, "additionalProperties": False}


@pytest.mark.parametrize(
    ("schema", "fits", "breaks"),
    [
        ({"items": PAIR}, ["a", 1, None], [1, "a"]),
        ({"items": PAIR, "additionalItems": False}, ["a", 1], ["a", 1, None]),
        ({"minimum": 1, "exclusiveMinimum": True}, 2, 1),
        ({"dependencies": {"a": ["b"]}}, {"a": 1, "b": 2}, {"a": 1}),
        (KEYED, {"k1": "a"}, {"k1": 1}),
        (KEYED, {"k1": "a"}, {"x": "a"}),
        ({"pattern": r"^\p{L}+$"}, "Zoë", "R2"),
        ({"properties": {"$schema": {"type": "string"}}}, {"$schema": "a"}, {"$schema": 1}),
        ({"const": {"items": [1]}}, {"items": [1]}, {"prefixItems": [1]}),
        ({"$ref": "#/definitions/default", "definitions": {"default": {"items": PAIR}}}, ["a"], [1]),
    ],
)
def test_every_draft_keeps_its_meaning(schema, fits, breaks):
    assert not schema_problem(read(schema), fits) and schema_problem(read(schema), breaks)


@pytest.mark.parametrize(
    "schema",
    [
        {"$ref": "other.json"},
        {"$ref": "#/default", "default": {"pattern": "("}},
        {"patternProperties": {"(": {}}},
        KEYED | {"unevaluatedProperties": False},
    ],
)
def test_what_cannot_be_checked_in_good_time_is_refused(schema):
    with pytest.raises(ValueError):
        read(schema)
