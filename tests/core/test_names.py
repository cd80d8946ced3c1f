import pytest

from core.text.names import find_names, names_in, opening_names


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("The Grey Kestrel took Élise van Dijk to Köln.", ["Grey Kestrel", "Élise van Dijk", "Köln"]),
        ("Sales fell. On Friday 140 were left.", ["Friday"]),
        ("Vera drove, and Al met Vera.", ["Vera", "Al", "Vera"]),
    ],
)
def test_names_are_found_by_their_shape(text, names):
    assert names_in(text) == names


def test_a_word_that_opens_a_sentence_may_be_a_name():
    assert opening_names("Vera drove. Rain fell, cold rain. Boats sank. Then Al came.") == ["Vera"]


def test_codes_count_where_they_are_asked_for():
    assert [name.text for name in find_names("Go to Gate 7 or srv-12.", codes=True)] == [
        "Go",
        "Gate 7",
        "srv-12",
    ]
