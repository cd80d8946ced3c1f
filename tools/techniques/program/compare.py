"""Holding the routes' answers against each other. The first answer stands unless two others outweigh it."""

from dataclasses import replace

from core.engine.context import Outcome, StepContext
from core.memory.tattoo import Assertion, Tattoo
from core.plugins.declare import check
from core.protocols.task import Task
from tools.sandbox.python import PYTHON
from tools.techniques.program.routes import run, waiting_programs
from tools.techniques.shared.agreement import ends_on, short_answer, sole_number
from tools.techniques.shared.votes import Vote, agree, votes_in


@check
async def compare_routes(ctx: StepContext) -> Outcome:
    """Run the latest program, and settle an answer that two independent routes share."""
    tattoo, reports = ctx.tattoo, []
    for written in waiting_programs(tattoo):
        tattoo, report = await run(written, ctx, tattoo)
        reports.append(report)
    outcome = _weigh(tattoo, ctx.task, ctx.name)
    return replace(outcome, summary=" ".join((*reports, outcome.summary)).strip())


def _weigh(tattoo: Tattoo, task: Task, author: str) -> Outcome:
    prose = votes_in(tattoo, "prose")
    first, judged = next(iter(prose), None), next(iter(prose[1:]), None)
    blind = next(iter(votes_in(tattoo, "program")), None)
    redone = next(iter(votes_in(tattoo, "transcript")), None)
    if not first or not blind:
        return Outcome(tattoo, "")

    def same(one: Assertion | None, other: Assertion | None) -> bool:
        return one is not None and other is not None and agree(one, other, task)

    def take(vote: Assertion, why: str, *, settle: bool = False) -> Outcome:
        # As evidence, it reaches whichever role goes on to put the answer into the task's form.
        note = f"Worked out by a program: {vote.text}"
        noted = tattoo.add(note, author, kind="result", status="supported", evidence=[PYTHON.name])
        return Outcome(noted.answered(vote.text), why, attempt=True, verdict="pass", settle=settle)

    if same(first, blind):
        why = (
            "The prose and the program agree."
            if _computed(blind)
            else "They agree, but nothing was computed."
        )
        return Outcome(tattoo, why, verdict="pass", settle=_computed(blind))
    if not redone:
        return Outcome(tattoo, "That differs from the prose.")
    if same(first, redone) and _computed(redone):
        return Outcome(tattoo, "The working holds when it is redone, so its answer stands.", verdict="pass")
    # To overrule, each must end on the other: "X is odd" is inside "X is odd: False".
    if (
        _computed(redone)
        and ends_on(blind.text, redone.text, task)
        and ends_on(redone.text, blind.text, task)
    ):
        return take(redone, "The working, redone, agrees with the first program.", settle=_computed(blind))
    if not judged:
        return Outcome(tattoo, "No two routes agree.")
    if backed := next(
        (v for v in (redone, blind) if _computed(v) and same(v, judged) and not same(v, first)), None
    ):
        return take(backed, "The Judge reached a program's answer.", settle=True)
    texts = (redone.text, short_answer(judged.text))
    numeric = all(sole_number(text, task.locale) is not None for text in texts)
    if numeric and _computed(redone) and not same(first, judged):
        return take(redone, "Every route differs, so the working with its sums redone stands.")
    return Outcome(tattoo, "The Judge backs no program, so the first answer stands.")


def _computed(vote: Assertion) -> bool:
    return Vote.of(vote).computed
