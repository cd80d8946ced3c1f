"""What a tuning has proposed so far, and the rule by which a proposal is kept."""

from collections.abc import Sequence
from typing import Literal

from core.basics.frozen import Frozen

Kind = Literal["instructions", "examples"]
Outcome = Literal["open", "kept", "dropped", "nothing new"]

CLEAR_LEAD = 2
"""In tasks. A smaller lead is as likely luck."""
_DECISIVE_LEAD = 4
_MOST_CHECKS = 40


class Proposal(Frozen):
    """One change to the best recipe so far."""

    kind: Kind
    parent: int
    """The key of the condition that it changes."""
    shown: tuple[str, ...] = ()
    """The lesson tasks that it was made from."""
    session: str | None = None
    """For instructions: the session in which the teacher writes them."""
    condition: int | None = None
    """The key of the changed recipe, once there is one."""
    mended: float | None = None
    """For instructions: its lead over the parent on the tasks that it was made from."""
    tasks: int = 0
    lead: float = 0
    """These two count the check tasks that both have run, and the sum of the differences there."""
    outcome: Outcome = "open"


class Learning(Frozen):
    kinds: tuple[Kind, ...]
    teacher: str
    """The model that writes instructions."""
    teacher_host: str | None = None
    start: int | None = None
    """The key of the condition that learning began with, once the race is over."""
    proposals: tuple[Proposal, ...] = ()

    @property
    def learned(self) -> int | None:
        """The key of the latest proposal that was kept."""
        return next((one.condition for one in reversed(self.proposals) if one.outcome == "kept"), None)


def lessons_and_checks(tasks: Sequence[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Proposals are made from the first and judged on the second, so none is judged on what it was shown."""
    checks = tuple(tasks[::2][:_MOST_CHECKS])
    return tuple(task for task in tasks if task not in checks), checks


def outcome_of(proposal: Proposal, ahead: Sequence[float]) -> Outcome:
    """Decided as soon as that is plain, since trials are what the time goes on.

    `ahead` holds the parent's score on each check task still to come, or 0 where that is not known.
    """
    at_best = round(proposal.lead + sum(1 - score for score in ahead), 9)
    # A rule for a rare case may meet no check task, so it is enough that it does no harm there.
    if proposal.lead <= -CLEAR_LEAD or at_best < 0 or (at_best == 0 and not proposal.mended):
        return "dropped"
    return "open" if ahead and proposal.lead < _DECISIVE_LEAD else "kept"
