"""Schedules under dependencies, limited staff and shared equipment."""

from tasksets.builtin.parts.schedule import draw_jobs, schedule_case, with_dependencies
from tasksets.builtin.parts.seeded_random import SeededRandom
from tasksets.builtin.parts.template import Level, interleave
from tasksets.case import Case


def house_build(d: SeededRandom, level: Level) -> Case:
    jobs = with_dependencies(d, draw_jobs(d, level, "digging framing roofing wiring plastering painting"), 1)
    return schedule_case(d, "Plan a building job. Any number of jobs can run at once.", "day", jobs)


def late_deliveries(d: SeededRandom, level: Level) -> Case:
    jobs = with_dependencies(d, draw_jobs(d, level, "staging rigging seating lighting sound rehearsal"), 2)
    jobs[1] = jobs[1].replace(earliest=d.between(2, 6))
    return schedule_case(d, "Plan the set-up of a show. Jobs may overlap freely.", "hour", jobs)


def lone_mechanic(d: SeededRandom, level: Level) -> Case:
    first, *rest = d.shuffled(draw_jobs(d, level, "brakes clutch exhaust gearbox radiator tyres"))
    jobs = [first, *(job.replace(earliest=d.between(1, 9)) for job in rest)]
    return schedule_case(d, "A mechanic does one repair at a time.", "hour", jobs, workers=1)


def two_editors(d: SeededRandom, level: Level) -> Case:
    jobs = with_dependencies(d, draw_jobs(d, level, "research interviews photos drafting layout proofing"), 3)
    setting = "Two editors make a magazine. Each job takes one editor, so at most two run at once."
    return schedule_case(d, setting, "day", jobs, workers=2)


def one_oven(d: SeededRandom, level: Level) -> Case:
    jobs = draw_jobs(d, level, "bread pie roast soup stew custard")
    jobs = [job.replace(uses=("hob" if at % 2 else "oven",)) for at, job in enumerate(d.shuffled(jobs))]
    setting = "Plan a feast. The oven and the hob can be used together, but each holds one dish at a time."
    return schedule_case(d, setting, "hour", jobs)


def shared_crane(d: SeededRandom, level: Level) -> Case:
    jobs = with_dependencies(d, draw_jobs(d, level, "keel hull engine deck mast cabin"), 2)
    jobs = [job.replace(uses=("crane",)) if at < 2 or d.chance(0.3) else job for at, job in enumerate(jobs)]
    return schedule_case(d, "A boatyard can overlap jobs, but its crane serves one at a time.", "week", jobs)


make = interleave(
    dependencies=[house_build, late_deliveries],
    staff=[lone_mechanic, two_editors],
    equipment=[one_oven, shared_crane],
)
