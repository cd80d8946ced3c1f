"""Deciding a batch's unclear replies, by a judge model or by the user."""

from dataclasses import dataclass

from core.batch.hosts import require_model
from core.batch.marking import mark
from core.batch.results import TrialResult
from core.batch.runner import slot_of
from core.batch.store import Batches
from core.protocols.task import UNCLEAR, Score
from core.text.strings import storable
from gemento_tui.wiring.workbench import Workbench
from tasksets.case import Case
from tasksets.scorers import JudgeGold
from tasksets.scorers.judge import ends

USER = "user"
_PROMPT_CHARS = 1_500
_REPLY_CHARS = 3_000


@dataclass(frozen=True)
class Doubt:
    """An unclear reply. Its recipe is left out, so that whoever decides cannot favour one."""

    trial: TrialResult
    case: Case

    def sections(self) -> list[tuple[str, str]]:
        """What a person needs to decide it, under headings."""
        return [
            (f"Task {self.trial.task}", ends(self.case.task.prompt, _PROMPT_CHARS)),
            ("Expected", self.case.expected),
            ("Reply", ends(self.trial.answer or "", _REPLY_CHARS)),
            ("Scorer", self.trial.reason),
        ]


class Review:
    def __init__(self, bench: Workbench, batch: str) -> None:
        self._bench, self._store = bench, Batches(bench.store.db)
        self.batch = self._store.find(batch).id

    def doubts(self, *, again: bool = False) -> list[Doubt]:
        """With `again`, also those that were decided before."""
        return [
            Doubt(trial, Case.restore(*self._store.task(self.batch, trial.task)))
            for trial in self._store.trials(self.batch)
            if trial.failure == UNCLEAR or (again and trial.decided_by)
        ]

    def decide(self, doubt: Doubt, *, right: bool) -> None:
        reason = f"Decided {'right' if right else 'wrong'} by the user."
        self._record(doubt, Score(value=right, reason=reason, decided_by=USER))

    async def judge(self, doubt: Doubt, model: str) -> None:
        await require_model(self._bench.resources, (self._bench.host,), model)
        reference = (
            f"The correct answer is: {doubt.case.expected}\n"
            "An answer is right only if it commits to that. Several answers, or a mere bound, are wrong."
        )
        connection = await self._bench.connect(self._bench.host)
        opinion = await JudgeGold(reference=reference).ask(
            doubt.trial.answer or "", doubt.case.task, connection, model
        )
        # These tasks have one answer, so half right is wrong.
        decided = opinion.replace(value=float(opinion.value == 1), decided_by=storable(f"model {model}"))
        self._record(doubt, decided)

    def _record(self, doubt: Doubt, decision: Score) -> None:
        score = doubt.case.with_constraints(decision, doubt.trial.answer or "")
        marks = mark(self._bench.open(doubt.trial.session or ""), doubt.case, score)
        with self._store.db.write():
            self._store.record(self.batch, slot_of(doubt.trial), marks)
