"""Schedules under dependencies, limited staff and shared equipment."""

from tasksets.builtin.parts.schedule import draw_jobs, schedule_case, with_dependencies
from tasksets.builtin.parts.seeded_random import SeededRandom
from tasksets.builtin.parts.template import Level, interleave
from tasksets.case import Case


def product_launch(d: SeededRandom, level: Level) -> Case:
    jobs = draw_jobs(d, level, "survey design tooling packaging adverts shipping")
    *parts, last = with_dependencies(d, jobs, 2)
    jobs = [*parts, last.replace(after=tuple(job.name for job in parts))]
    setting = "Plan a product launch. There are enough people to overlap any jobs."
    return schedule_case(d, setting, "week", jobs)


def garden_permits(d: SeededRandom, level: Level) -> Case:
    jobs = with_dependencies(d, draw_jobs(d, level, "clearing drainage paving fencing turfing planting"), 1)
    jobs = [job.replace(earliest=d.between(3, 11)) if at % 2 else job for at, job in enumerate(jobs)]
    return schedule_case(d, "Plan the work on a park. Jobs can go on side by side.", "day", jobs)


def lone_translator(d: SeededRandom, level: Level) -> Case:
    jobs = d.shuffled(draw_jobs(d, level, "contract manual brochure letter report menu"))
    jobs = with_dependencies(d, jobs, 2)
    jobs[0] = jobs[0].replace(earliest=d.between(2, 5))
    return schedule_case(d, "A translator works on only one text at a time.", "day", jobs, workers=1)


def two_cleaners(d: SeededRandom, level: Level) -> Case:
    jobs = draw_jobs(d, level, "lobby kitchen offices stairs canteen basement")
    setting = (
        "Two cleaners share these areas. An area takes one cleaner, so no more than two are done at once."
    )
    return schedule_case(d, setting, "hour", jobs, workers=2)


def laboratory(d: SeededRandom, level: Level) -> Case:
    jobs = d.shuffled(draw_jobs(d, level, "soil water blood pollen ore fibre"))
    needs = (("scanner",), ("furnace",), ("scanner", "furnace"), ("scanner",), ("furnace",))
    jobs = [job.replace(uses=uses) for job, uses in zip(jobs, needs, strict=False)]
    setting = "A lab can test several samples at once, but each instrument serves one test at a time."
    return schedule_case(d, setting, "hour", jobs)


def recording_studio(d: SeededRandom, level: Level) -> Case:
    jobs = with_dependencies(d, draw_jobs(d, level, "drums bass guitar piano strings vocals"), 3)
    booked = d.sample(range(len(jobs)), 2)
    jobs = [job.replace(uses=("booth",)) if at in booked else job for at, job in enumerate(jobs)]
    setting = "A studio can record at most two parts at once, and its booth holds only one."
    return schedule_case(d, setting, "hour", jobs, workers=2)


make = interleave(
    dependencies=[product_launch, garden_permits],
    staff=[lone_translator, two_cleaners],
    equipment=[laboratory, recording_studio],
)
