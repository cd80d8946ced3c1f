"""What holds for every built-in set."""

import hashlib
import json
import subprocess
import sys
from collections import Counter
from functools import cache

import pytest

from core.basics.errors import InputError
from tasksets.audit import audit
from tasksets.builtin import SETS as ALL_SETS
from tasksets.builtin import generate
from tasksets.builtin.long import LONG_SETS

SETS = [name for name in ALL_SETS if name not in LONG_SETS]  # Those have test_long_sets.py.
SPLITS = ("dev", "test")
LEVELS = ("easy", "medium", "hard")

# Results on the test splits can be compared only while these stay as they are.
FINGERPRINTS = {
    "quick": "3ee6c156a721ce16",
    "arithmetic": "14b407ce588554b1",
    "stability": "a34bab6afc629e53",
    "longdoc": "f3215841cabb7bb3",
    "planted": "9f06f79a7034a1c0",
    "logic": "36184c5fdd6c3914",
    "optimisation": "7c7ac05621293eed",
    "planning": "3edf11ac5d1be3eb",
    "synthesis": "3c7cd343ed3f3e48",
    "reasoning": "57a3843e59acde4e",
}


@cache
def whole(name, split, level):
    return generate(name, split=split, difficulty=level)


def fingerprint(name):
    """Defaults are left out, so that a new optional field does not count as a change."""
    cases = [case for level in LEVELS for case in whole(name, "test", level)]
    data = [case.model_dump(mode="json", exclude_defaults=True) for case in cases]
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()[:16]


@pytest.mark.parametrize("name", SETS)
def test_the_test_split_is_unchanged(name):
    assert fingerprint(name) == FINGERPRINTS[name]


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("split", SPLITS)
@pytest.mark.parametrize("name", SETS)
def test_every_task_passes_the_audit(name, split, level):
    cases = whole(name, split, level)
    assert {case.id: problems for case in cases if (problems := audit(case))} == {}
    assert len({case.task.model_dump_json() for case in cases}) == len(cases)
    assert max(len(case.task.prompt.split()) for case in cases) <= 125
    assert all(rule.describe() in case.task.prompt for case in cases for rule in case.task.constraints)


@pytest.mark.parametrize("name", SETS)
def test_splits_are_large_enough_and_share_no_template(name):
    dev, test = (whole(name, split, "medium") for split in SPLITS)
    assert len(dev) == len(test) >= (10 if name == "quick" else 30)
    assert all(case.template for case in dev + test)
    assert not {case.template for case in dev} & {case.template for case in test}


@pytest.mark.parametrize("name", SETS)
def test_a_larger_count_extends_a_smaller_one(name):
    few, more = generate(name, count=3), generate(name, count=5)
    assert few == more[:3]
    assert [case.id for case in more] == ["1", "2", "3", "4", "5"]
    assert few != generate(name, count=3, seed=1)


@pytest.mark.parametrize("split", SPLITS)
def test_the_first_tasks_are_a_fair_mix(split):
    assert len({case.template for case in generate("arithmetic", split=split, count=10)}) == 10
    stability = generate("stability", split=split)
    categories = [case.category for case in stability]
    assert categories == ["extraction", "grounding", "workflow", "writing", "format", "web"] * 6
    assert set(Counter(case.template for case in stability[:18]).values()) == {1}


def test_quick_gives_away_no_test_template():
    held_out = {case.template for name in SETS if name != "quick" for case in whole(name, "test", "medium")}
    assert not held_out & {case.template for split in SPLITS for case in generate("quick", split=split)}


def test_a_difficulty_may_be_a_name_or_a_number():
    same = [generate("arithmetic", difficulty=level) for level in (None, "medium", "Medium", 2, "2")]
    assert all(cases == same[0] for cases in same)
    assert same[0] != generate("arithmetic", difficulty="hard")


@pytest.mark.parametrize(
    ("name", "options", "fix"),
    [
        ("sums", {}, "arithmetic"),
        ("logic", {"split": "train"}, "dev or test"),
        ("logic", {"difficulty": "brutal"}, "easy, medium or hard"),
        ("logic", {"difficulty": 0}, "easy, medium or hard"),
        ("logic", {"count": 0}, "1 to 10,000"),
        ("longdoc", {"count": 10**9}, "1 to 900"),
    ],
)
def test_bad_arguments_name_the_fix(name, options, fix):
    with pytest.raises(InputError, match=fix):
        generate(name, **options)


def test_listing_the_sets_loads_no_generator():
    code = "import sys, tasksets.builtin; sys.exit('pydantic' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
