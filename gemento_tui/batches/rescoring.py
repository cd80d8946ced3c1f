"""Scoring a batch's stored answers again, with no model."""

from collections.abc import Sequence

from core.basics.errors import InputError
from core.batch.marking import Marks, mark, mark_overflow, overflowed
from core.batch.plan import Slot
from core.batch.runner import slot_of
from core.batch.store import Batches, BatchInfo
from core.protocols.task import Task
from gemento_tui.wiring.workbench import Workbench
from tasksets.case import Case, is_outdated
from tasksets.catalog import builtin_sets
from tasksets.files.reading import Reading
from tasksets.scorers import IfevalGold
from tasksets.upgrade import upgraded


def rescore(bench: Workbench, batch: str, cases: Sequence[Case] = ()) -> int:
    """By the golds of `cases` if given. Returns how many scores changed.

    The scores that a model gave stay. So do decisions on unclear replies, unless the gold answer is another.
    """
    store = Batches(bench.store.db)
    info, changed = store.find(batch), 0
    with store.claim(info.id):
        stored = {row.id: store.task(info.id, row.id) for row in store.results(info.id).tasks}
        old = {key: Case.restore(*pair) for key, pair in stored.items()}
        outdated = [case for key, case in old.items() if is_outdated(stored[key][1])]
        new = _taken(info.id, old, cases) if cases else _upgraded(bench, info, outdated)
        current = old | {case.id: case.replace(task=old[case.id].task) for case in new}
        marks: dict[Slot, Marks] = {}
        for trial in store.trials(info.id):
            case, session = current[trial.task], bench.open(trial.session) if trial.session else None
            stands = trial.decided_by and case.expected == old[trial.task].expected
            if session is None or case.needs_judge or stands:
                continue
            if overflowed(session):
                marks[slot_of(trial)] = mark_overflow(session, case)
            elif not session.next:
                score = case.score(session.info.answer, session.end_state if case.needs_end else None)
                marks[slot_of(trial)] = mark(session, case, score)
                changed += score.value != trial.score
        # Only now, since scoring can take minutes, and other runs must be able to write meanwhile.
        with store.db.write():
            for case in new:
                store.replace_gold(info.id, case.id, case.gold_json())
            if cases:
                bench.keep_inputs()
            # Version 0.1 handed IFEval's rules to every recipe, which the report must now say.
            if any(isinstance(case.gold, IfevalGold) and old[case.id].task.constraints for case in new):
                store.update_plan(info.id, info.plan.replace(draw={**info.plan.draw, "give_rules": True}))
            for slot, marked in marks.items():
                store.record(info.id, slot, marked)
    return changed


def _taken(batch: str, old: dict[str, Case], cases: Sequence[Case]) -> list[Case]:
    by_id = {case.id: case for case in cases}
    for key, case in old.items():
        if key not in by_id or not _same_task(case.task, by_id[key].task):
            raise InputError(
                f"Task {key} of batch {batch} is missing from that set, or differs there.",
                "Only answers and scorers may change. For other changes, run a new batch.",
            )
    return [by_id[key] for key in old]


def _same_task(stored: Task, new: Task) -> bool:
    """The stored task keeps its locale, and any rules that its recipe was given."""
    return stored == new.replace(locale=stored.locale, constraints=new.constraints or stored.constraints)


def _upgraded(bench: Workbench, info: BatchInfo, cases: Sequence[Case]) -> list[Case]:
    name, scorer = info.plan.set_name, info.plan.draw.get("scorer")
    # A built-in set's golds were never inferred.
    if not cases or name in builtin_sets():
        return []
    try:
        source = bench.tasks(name, lambda _: None, Reading(), scorer=scorer).cases
    except InputError:
        source = ()
    return upgraded(cases, source, name, inferred=not scorer)
