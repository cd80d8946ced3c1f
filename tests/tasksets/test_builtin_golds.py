"""The gold answers of the built-in sets, checked by other means than those that made them."""

import re
from collections import Counter
from itertools import permutations, product

import pytest

from tasksets.builtin import generate
from tasksets.builtin.parts.program import covering, packing
from tasksets.builtin.parts.puzzle import Clue, pin_down, solutions
from tasksets.builtin.parts.seeded_random import SeededRandom

both_splits = pytest.mark.parametrize("split", ["dev", "test"])


def reachable(numbers):
    """Every whole value of an expression that uses each of the numbers once."""
    if len(numbers) == 1:
        return set(numbers)
    values = set()
    for a, b, *rest in permutations(numbers):
        for value in (a + b, a - b, a * b, *([a // b] if b and a % b == 0 else [])):
            values |= reachable([value, *rest])
    return values


@both_splits
def test_easy_arithmetic_follows_from_the_numbers_in_the_prompt(split):
    for case in generate("arithmetic", split=split, difficulty="easy"):
        numbers = [int(n) for n in re.findall(r"\d+", case.task.prompt.replace(",", ""))]
        assert case.gold.number in reachable(numbers + [100] * ("%" in case.task.prompt))


@both_splits
@pytest.mark.parametrize("level", [1, 2, 3])
def test_arithmetic_answers_are_positive(split, level):
    assert min(c.gold.number for c in generate("arithmetic", split=split, difficulty=level, count=300)) > 0


@both_splits
def test_long_documents_have_their_size_and_their_evidence(split):
    cases = generate("longdoc", split=split, count=9)
    cells = list(product((3, 10, 20), enumerate(("needle", "2-hop", "3-hop"), 1)))
    for case, (thousands, (hops, label)) in zip(cases, cells, strict=True):
        text = case.task.documents[0].text
        assert case.category == f"{thousands}k/{label}"
        assert 0 <= len(text.split()) - 1000 * thousands < 100
        assert [text.count(passage) for passage in case.gold_passages] == [1] * hops
        assert case.gold.value in case.gold_passages[-1]
        assert case.gold.value not in case.task.prompt
        assert not any(case.score(rival).value for rival in getattr(case.gold, "rivals", ()))


@both_splits
@pytest.mark.parametrize("level", [1, 2, 3])
def test_a_faulty_list_differs_from_its_sound_twin_in_the_planted_claim_only(split, level):
    cases = generate("planted", split=split, difficulty=level, count=48)
    for faulty, sound in zip(cases[::2], cases[1::2], strict=True):
        pairs = list(zip(faulty.task.assertions, sound.task.assertions, strict=True))
        assert [a.id for a, b in pairs if a != b] == [faulty.gold.value]
        assert all(a.confidence == b.confidence for a, b in pairs)
        assert faulty.task.prompt == sound.task.prompt
        assert not any(a.text in faulty.task.prompt for a, _ in pairs)
        assert (sound.category, sound.gold.value) == ("sound", "none")
    places = Counter(case.gold.value for case in cases[::2])
    assert len(places) == len(cases[0].task.assertions)
    assert len(set(places.values())) == 1


def test_naming_several_claims_fails():
    faulty, sound = generate("planted", count=2)
    planted = faulty.gold.value
    assert [faulty.score(a).value for a in (planted, "a1, a2, a3, a4", "none")] == [1, 0, 0]
    assert [sound.score(a).value for a in ("none", planted, "a1, a3")] == [1, 0, 0]


@both_splits
def test_only_grounding_has_documents_and_only_web_has_pages(split):
    for case in generate("stability", split=split):
        task = case.task
        assert 1 <= len(task.constraints) <= 3
        assert bool(task.documents) == (case.category == "grounding")
        assert bool(task.search_results) == (case.category == "web")
        assert all(hit.url.startswith("https://example.org/") for hit in task.search_results)


@both_splits
def test_no_schedule_beats_the_deadline(split):
    for case in generate("planning", split=split, difficulty="easy", count=12):
        sooner = case.gold.replace(deadline=case.gold.deadline - 1)
        names = [job.name for job in sooner.jobs]
        plans = product(*(range(sooner.deadline - job.duration + 1) for job in sooner.jobs))
        assert not case.gold.problem(case.gold.reference)
        assert all(sooner.problem(dict(zip(names, plan, strict=True))) for plan in plans)


@pytest.mark.parametrize("level", [1, 2, 3])
@pytest.mark.parametrize("seed", range(4))
def test_integer_programs_agree_with_scipy(level, seed):
    from scipy.optimize import milp

    options, bounds, most = packing(SeededRandom(seed), level)
    *_, least = covering(SeededRandom(seed), level)
    *rows, values = zip(*options, strict=True)
    highest = milp([-value for value in values], integrality=1, constraints=(rows, 0, bounds))
    lowest = milp(values, integrality=1, constraints=(rows, bounds, float("inf")))
    assert (round(-highest.fun), round(lowest.fun)) == (most, least)


@pytest.mark.parametrize("seed", range(5))
def test_clues_leave_one_world_and_none_is_spare(seed):
    worlds = list(permutations("abcd"))
    pool = {
        a + b: Clue(a + b, lambda w, a=a, b=b: w.index(a) < w.index(b)) for a, b in permutations("abcd", 2)
    }
    secret, text = pin_down(SeededRandom(seed), worlds, lambda a, b: [pool[a + b]], permutations("abcd", 2))
    assert solutions(worlds, [pool[name] for name in text.split()]) == [secret]
    assert len(text.split()) == 3
