"""Bringing golds that version 0.1 stored up to today's scorers."""

import re
from collections.abc import Sequence

from tasksets.case import Case
from tasksets.files.golds import gold_of
from tasksets.files.row import Row
from tasksets.scorers import ChoiceGold, Gold, IfevalGold, NumberGold, RulesGold, TextGold
from tasksets.scorers.ifeval import instructions_behind

# No documented rule is of these kinds, so a batch that has one was made from IFEval.
_ONLY_IFEVAL = {
    "highlights", "placeholders", "capital_words", "sections", "parts", "letter", "paragraph_start",
    "postscript", "quoted", "title",
}  # fmt: skip


def _as_ifeval(case: Case) -> IfevalGold | None:
    """The instructions that give exactly the task's rules, if there are any."""
    if not isinstance(case.gold, RulesGold) or case.gold.reference:
        return None
    found = tuple(instructions_behind(case.task.constraints))
    gold = IfevalGold(instructions=found) if found else None
    return gold if gold and tuple(gold.rules()) == case.task.constraints else None


def _same_answer(old: Case, new: Case) -> bool:
    """The file still says what it said, though it may once have been misread, as 2,7 was for 2.7."""
    if isinstance(new.gold, IfevalGold):
        return tuple(new.gold.rules()) == old.task.constraints
    stored, read = (str(getattr(case.gold, "value", "")) for case in (old, new))
    if not isinstance(old.gold, NumberGold | TextGold | ChoiceGold) or not read:
        return False
    if old.gold.kind == new.gold.kind:
        return stored == read
    return re.sub(r"[.,\s]", "", stored) == re.sub(r"[.,\s]", "", read)


def _inferred(case: Case) -> Gold:
    gold = case.gold
    if not isinstance(gold, TextGold) or gold.exact or gold.aliases or gold.rivals:
        return gold
    try:
        return gold_of(Row("", {"answer": gold.value, "prompt": case.task.prompt}), None)
    except ValueError:
        return gold


def upgraded(cases: Sequence[Case], source: Sequence[Case], name: str, *, inferred: bool) -> list[Case]:
    """The cases of one task file, each with the gold that it would get today, as far as that can be told.

    `source` is that file as it reads now, if it is still there. `inferred` means that no scorer was named.
    """
    fresh = {case.task.prompt: case for case in source}
    kinds = {rule.kind for case in cases for rule in case.task.constraints}
    from_ifeval = bool(kinds & _ONLY_IFEVAL) or "ifeval" in name.lower()

    def gold_for(case: Case) -> Gold:
        if (new := fresh.get(case.task.prompt)) and (new.gold == case.gold or _same_answer(case, new)):
            return new.gold
        return (from_ifeval and _as_ifeval(case)) or (_inferred(case) if inferred else case.gold)

    return [case.replace(gold=gold_for(case)) for case in cases]
