"""Prose and programs as independent routes. The first answer stands unless two others outweigh it."""

from dataclasses import dataclass, replace

from core.engine.context import Outcome, StepContext
from core.engine.scope import Scope
from core.memory.tattoo import Tattoo
from core.plugins.declare import check, flow
from core.plugins.parts import Done
from core.protocols.task import Task
from tools.sandbox.python import PYTHON
from tools.techniques.program.code import computes
from tools.techniques.program.running import run_programs
from tools.techniques.shared.agreement import agree, ends_on, is_part_of, short_answer, sole_number
from tools.techniques.shared.votes import RESULT, Route, Vote, Votes

_MOST_FAILURES = 2


@dataclass(frozen=True)
class Ruling:
    why: str
    settled: bool = False
    winner: Vote | None = None
    """The program whose result replaces the first answer."""
    wording: str = ""
    """The model's own words for that result, where it has any."""
    holds: bool = False
    """The first answer is borne out, though not by an independent route."""
    ask: str = ""
    """The role that can take the matter further."""


@flow
def two_routes(votes: Votes, ctx: Scope) -> str | Done:
    if ctx.edited or not votes.by("prose"):
        return "proposer"
    if votes.cast[1:] and ctx.ran[-1:] != ("compare",):
        return "compare"
    # A program would only bring back the answer that a user's check has refused.
    if (role := weigh(votes, ctx.task).ask) and not ctx.tattoo.objections:
        return role
    return Done(None if votes.cast[1:] else votes.cast[0].text)


def weigh(votes: Votes, task: Task) -> Ruling:
    first, judged, *_ = (*votes.by("prose"), None, None)
    blind, redone = (next(iter(votes.by(route)), None) for route in ("program", "transcript"))

    def same(one: Vote | None, other: Vote | None) -> bool:
        return one is not None and other is not None and agree(one.text, other.text, task)

    def again(route: Route, role: str) -> str:
        return role if sum(vote.route == route for vote in votes.cast) < _MOST_FAILURES else ""

    if not first or not blind:
        return Ruling("", ask=again("program", "critic"))
    if same(first, blind) and computes(blind.code):
        return Ruling("The prose and the program agree.", settled=True)
    if same(first, blind):
        return Ruling("They agree, but nothing was computed.", holds=True)
    if is_part_of(blind.text, first.text, task):
        return Ruling("That is only a part of the prose's answer, which stands.")
    if not redone:
        role = again("transcript", "transcriber") if short_answer(blind.text) else ""
        return Ruling("That differs from the prose.", ask=role)
    computed = computes(redone.code)
    if (same(first, redone) and computed) or is_part_of(redone.text, first.text, task):
        return Ruling("The working holds when it is redone, so its answer stands.", holds=True)
    # To overrule, each must end on the other: "X is odd" is inside "X is odd: False".
    if computed and ends_on(blind.text, redone.text, task) and ends_on(redone.text, blind.text, task):
        return Ruling("The working, redone, agrees with the first program.", computes(blind.code), redone)
    if not judged:
        # The Judge works in prose too, so it would stumble over the same figures.
        if computed and first.doubts_figures and sole_number(redone.text, task.locale) is not None:
            return Ruling(
                "The prose was unsure of its figures, so its working, redone, stands.", winner=redone
            )
        return Ruling("No two routes agree.", ask="judge")
    for vote in (redone, blind):
        if computes(vote.code) and same(vote, judged) and not same(vote, first):
            return Ruling("The Judge reached a program's answer.", True, vote, judged.text)
    numbers = [sole_number(text, task.locale) for text in (redone.text, short_answer(judged.text))]
    if computed and None not in numbers and not same(first, judged):
        return Ruling("Every route differs, so the working with its sums redone stands.", winner=redone)
    return Ruling("The Judge backs no program, so the first answer stands.")


@check
async def compare_routes(votes: Votes, ctx: StepContext) -> Outcome:
    """Run the latest program, and settle an answer that two independent routes share."""
    votes, reports = await run_programs(votes, ctx)
    tattoo = ctx.tattoo.keep(votes)
    if reports:
        tattoo = tattoo.replace(critique=votes.cast[-1].problem)
    outcome = _carried_out(weigh(votes, ctx.task), votes, tattoo, ctx.name)
    return replace(outcome, summary=" ".join((*reports, outcome.summary)).strip())


def _carried_out(ruling: Ruling, votes: Votes, tattoo: Tattoo, author: str) -> Outcome:
    answer = next((vote.text for vote in votes.by("prose")), tattoo.answer)
    tattoo = tattoo.retire([a for a in tattoo.active if a.kind == RESULT], "the routes were compared again")
    if winner := ruling.winner:
        # As evidence, it reaches whichever role goes on to put the answer into the task's form.
        note, answer = f"Worked out by a program: {winner.text}", ruling.wording or winner.text
        tattoo = tattoo.add(note, author, kind=RESULT, status="supported", evidence=[PYTHON.name])
    return Outcome(
        tattoo.replace(answer=answer),
        ruling.why,
        attempt=answer != tattoo.answer,
        verdict="pass" if ruling.settled or ruling.holds or winner else None,
        settle=ruling.settled,
    )
