"""Scheduling tasks whose deadline is the earliest possible finish."""

from collections.abc import Sequence
from itertools import count, permutations

from core.protocols.task import Task
from tasksets.builtin.parts.names import listed, words
from tasksets.builtin.parts.seeded_random import SeededRandom
from tasksets.builtin.parts.template import Level
from tasksets.case import Case
from tasksets.scorers import Job, ScheduleGold

Starts = dict[str, int]


def draw_jobs(rng: SeededRandom, level: Level, names: str) -> list[Job]:
    """Three to five of the named jobs, in the order given."""
    pool = words(names)
    chosen = sorted(rng.sample(pool, level + 2), key=pool.index)
    return [Job(name=name, duration=rng.between(2, 7)) for name in chosen]


def with_dependencies(rng: SeededRandom, jobs: Sequence[Job], free: int) -> list[Job]:
    """Every job after the first `free` waits for one or two earlier ones."""
    names = [job.name for job in jobs]
    return [
        job.replace(after=tuple(rng.sample(names[:at], rng.between(1, min(2, at))))) if at >= free else job
        for at, job in enumerate(jobs)
    ]


def schedule_case(
    rng: SeededRandom, setting: str, unit: str, jobs: Sequence[Job], workers: int | None = None
) -> Case:
    best = fastest(jobs, workers)
    deadline = _finish(jobs, best)
    lines = "\n".join(f"- {_describe(job, unit)}" for job in rng.shuffled(jobs))
    prompt = (
        f"{setting}\n{lines}\nWork begins at {unit} 0, no job can be paused, and all must be finished by "
        f"{unit} {deadline}. Write one line for each job: its name, a colon and its start {unit}."
    )
    gold = ScheduleGold(jobs=tuple(jobs), deadline=deadline, workers=workers, reference=best)
    return Case(task=Task(prompt=prompt), gold=gold)


def fastest(jobs: Sequence[Job], workers: int | None) -> Starts:
    """Some order of the jobs, each started as early as it can be, is optimal. So try every order."""
    plans = (_place(order, workers or len(jobs)) for order in permutations(jobs))
    return min(filter(None, plans), key=lambda starts: _finish(jobs, starts))


def _finish(jobs: Sequence[Job], starts: Starts) -> int:
    return max(starts[job.name] + job.duration for job in jobs)


def _place(order: Sequence[Job], workers: int) -> Starts | None:
    """None if the order puts a job before one that it waits for."""
    spans: dict[str, range] = {}

    def fits(job: Job, time: int) -> bool:
        running = [other for other in order if time in spans.get(other.name, ())]
        return len(running) < workers and not any(set(job.uses) & set(other.uses) for other in running)

    for job in order:
        if not all(name in spans for name in job.after):
            return None
        ready = max([job.earliest, *(spans[name].stop for name in job.after)])
        tries = (range(start, start + job.duration) for start in count(ready))
        spans[job.name] = next(span for span in tries if all(fits(job, time) for time in span))
    return {name: span.start for name, span in spans.items()}


def _describe(job: Job, unit: str) -> str:
    parts = [f"{job.name} takes {job.duration} {unit}s"]
    if job.uses:
        parts.append(f"needs the {listed(job.uses)}")
    if job.after:
        parts.append(f"must wait for {listed(job.after)} to finish")
    if job.earliest:
        parts.append(f"cannot start before {unit} {job.earliest}")
    return listed(parts)
