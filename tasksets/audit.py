"""Test a task's scorer before trusting it: the gold must score 1, and wrong answers must not pass."""

from collections import Counter
from collections.abc import Iterator, Sequence

from core.text.measure import folded
from tasksets.case import Case
from tasksets.scorers import RulesGold, TextGold
from tasksets.scorers.base import shown
from tasksets.scorers.reading import ReadGold

_LONGEST_TEXT_WORDS = 12
_THOROUGH = 100


def audit_all(cases: Sequence[Case]) -> Iterator[list[str]]:
    """Wrong answers to a plain gold try the scorer more than the task, so the first of each kind will do."""
    seen: Counter[str] = Counter()
    for case in cases:
        gold = case.gold
        loose = getattr(gold, "aliases", ()) or getattr(gold, "tolerance", 0)
        plain = isinstance(gold, ReadGold) and not loose
        seen[gold.kind] += plain
        yield audit(case, wrong_answers=not plain or seen[gold.kind] <= _THOROUGH)


def audit(case: Case, *, wrong_answers: bool = True) -> list[str]:
    """What is wrong with the case as a measure. Empty if nothing is, or if only a run can score it."""
    problems = list(_passage_problems(case))
    if not (case.needs_judge or case.needs_end):
        problems += _gold_problems(case)
        problems += _leniency_problems(case) if wrong_answers else ()
    return problems


def _gold_problems(case: Case) -> Iterator[str]:
    example = case.reference or case.gold.example()
    if example is None:
        return
    # A bare value such as 42 is not meant to keep a rule such as "write three sentences".
    whole_reply = case.reference or not case.task.constraints or isinstance(case.gold, RulesGold)
    score = (case if whole_reply else case.replace(task=case.task.replace(constraints=()))).score(example)
    if score.value < 1 and not (case.reference and score.leaning):
        yield f"The gold answer scores {score.value:.2g}. {score.reason}"
    if isinstance(case.gold, TextGold) and not case.gold.exact:
        unseen = [word for word in example.split() if word not in case.task.prompt]
        if len(unseen) > _LONGEST_TEXT_WORDS:
            yield "The expected text is too long for a model to match. Use keywords or the judge."


def _leniency_problems(case: Case) -> Iterator[str]:
    attempts = {"An empty answer": ""}
    if not case.gold.published:  # A benchmark's rule is its authors' to set, even one that an echo passes.
        attempts["The echoed prompt"] = case.task.prompt
    attempts |= {f"The wrong answer {shown(miss)}": miss for miss in case.gold.near_misses()}
    for name, answer in attempts.items():
        score = case.score(answer)
        if score.level > 0:
            yield f"{name} scores {score.value:.2g}."


def _passage_problems(case: Case) -> Iterator[str]:
    task = case.task
    texts = [task.prompt, *(one.text for one in task.documents), *(hit.text for hit in task.search_results)]
    for passage in case.gold_passages:
        if not any(passage in text for text in texts) and folded(passage) not in folded(" ".join(texts)):
            yield f"The gold passage {shown(passage)} is not in the task's documents."
