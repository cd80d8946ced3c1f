"""A schedule, checked by a validator. Any valid one passes."""

import re
from fractions import Fraction
from typing import Literal, Self

from pydantic import Field, model_validator

from core.basics.frozen import Frozen
from core.protocols.task import Score, Task
from core.text.answers import plain, stated_answer
from tasksets.scorers.base import FORMAT_COLLAPSE, BaseGold, right, wrong

_START = (
    r"[\"')]? ?(?:\([^()\n]{0,30}\) ?)?(?:[:=|@(-] ?)?(?:\{?\"?(?:starts?|begins?|from)(?: time)?\"?:? ?)?"
    r"(?:(?:at|on) )?(?:(?:time|hour|day|minute|week|t) ?=? ?)?(-?\d{1,9}(?:\.\d{1,9})?)( or \d)?"
)


class Job(Frozen):
    name: str = Field(min_length=1)
    duration: int = Field(ge=1)
    after: tuple[str, ...] = ()
    """The jobs that must end before this one starts."""
    uses: tuple[str, ...] = ()
    """Resources, each of which serves one job at a time."""
    earliest: int = Field(default=0, ge=0)


class ScheduleGold(BaseGold):
    """The answer gives each job's start time, counted from 0, as `name: time` or a JSON object."""

    kind: Literal["schedule"] = "schedule"
    jobs: tuple[Job, ...] = Field(min_length=1)
    deadline: int = Field(ge=1)
    workers: int | None = Field(default=None, ge=1)
    """How many jobs may run at once. None is any number."""
    reference: dict[str, int] | None = None
    """Valid start times, for the audit."""

    @model_validator(mode="after")
    def _names_are_jobs(self) -> Self:
        unknown = {name for job in self.jobs for name in job.after} - {job.name for job in self.jobs}
        if unknown:
            raise ValueError(f"there is no job {min(unknown)!r}")
        return self

    def _starts(self, text: str) -> dict[str, Fraction]:
        """The last start time given for each job. "A: 0 or 2" gives none."""
        by_name = {job.name.lower(): job.name for job in self.jobs}
        names = "|".join(map(re.escape, sorted(by_name, key=len, reverse=True)))
        last = {m[1]: m for m in re.finditer(rf"(?<!\w)({names})(?!\w){_START}", plain(text).lower())}
        return {by_name[name]: Fraction(match[2]) for name, match in last.items() if not match[3]}

    def problem(self, starts: dict[str, Fraction]) -> str:
        """The first thing wrong with a complete schedule, or nothing."""
        ends = {job.name: starts[job.name] + job.duration for job in self.jobs}
        for job in self.jobs:
            start = starts[job.name]
            running = [other for other in self.jobs if starts[other.name] <= start < ends[other.name]]
            if start < job.earliest:
                return f"{job.name} starts before {job.earliest}."
            if ends[job.name] > self.deadline:
                return f"{job.name} ends at {ends[job.name]}, after the deadline of {self.deadline}."
            if early := [name for name in job.after if ends[name] > start]:
                return f"{job.name} starts before {early[0]} ends."
            if self.workers is not None and len(running) > self.workers:
                return f"{len(running)} jobs run at time {start}, and only {self.workers} can."
            for other in running:
                if other is not job and (shared := set(job.uses) & set(other.uses)):
                    return f"{job.name} and {other.name} both use {min(shared)} at time {start}."
        return ""

    def grade(self, answer: str, task: Task) -> Score:
        starts = self._starts(answer) | self._starts(stated_answer(answer) or "")
        if missing := [job.name for job in self.jobs if job.name not in starts]:
            return wrong(f"No start time for {', '.join(missing)}.", "" if starts else FORMAT_COLLAPSE)
        problem = self.problem(starts)
        return wrong(problem) if problem else right("The schedule is valid and meets the deadline.")

    def example(self) -> str | None:
        return _written(self.reference) if self.reference else None

    def near_misses(self) -> list[str]:
        return [_written({**(self.reference or {}), self.jobs[-1].name: self.deadline})]


def _written(starts: dict[str, int]) -> str:
    return ", ".join(f"{name}: {start}" for name, start in starts.items())
