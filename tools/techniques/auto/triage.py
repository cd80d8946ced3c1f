"""The model says what kind of task it has, so that no word list has to."""

from typing import Literal

from core.engine.context import Outcome
from core.engine.scope import Scope
from core.memory.tattoo import State, Tattoo
from core.plugins.declare import condition, reply_kind, switch
from core.text.json_data import record_of
from core.text.json_reader import read_object
from core.text.strings import asks
from core.text.terms import tokenize
from tools.techniques.shared.agreement import SHORT_CHARS, ends_on_a_number, marked_answer, options_of
from tools.techniques.shared.sums.equations import has_slip
from tools.techniques.shared.votes import Votes

SURE = switch("sure_figures", 0.95, ge=0, le=1)
_KINDS = ["calculation", "fact", "writing"]


class Triage(State):
    kind: Literal["", "calculation", "fact", "writing"] = ""


@reply_kind(schema=record_of({"kind": {"type": "string", "enum": _KINDS}}), whole=False)
def task_kind(reply: str, tattoo: Tattoo) -> Outcome:
    kind = (read_object(reply, ("kind",)) or {}).get("kind")
    if kind not in _KINDS:
        return Outcome(tattoo, "It named no kind of task.")
    return Outcome(tattoo.keep(Triage(kind=kind)), f"The kind of task: {kind}.")


def may_be_exact(reply: str, ctx: Scope) -> bool:
    """Whether it is worth a call to ask for the kind. Only layout is read, and a wrong no skips a check."""
    task, ending = ctx.task, reply.rpartition("\n\n")[2]
    if marked_answer(reply) or options_of(task) or (asks(task.prompt) and not asks(ending)):
        return True
    asked = set(tokenize(task.prompt))
    picks_from_the_task = len(asked) > 2 and asked.issuperset(tokenize(ending)[-2:])
    # Figures may be followed by a closing remark. Those that it was told were not worked out.
    closing = " ".join(reply.rsplit("\n\n", 2)[-2:]) if any(map(str.isdecimal, task.prompt)) else ending
    told = asked.union(*(tokenize(text) for memo in ctx.tattoo.memory[-2:] for text in memo.texts))
    new_figure = any(term[0].isdecimal() and term not in told for term in tokenize(closing))
    return "```" not in reply and (picks_from_the_task or new_figure)


def is_sure(votes: Votes, ctx: Scope) -> bool:
    """Whether a number was worked out with no doubt of any digit. A second route then only repeats it."""
    task = ctx.task
    return any(
        (vote.figures or 0) > ctx.switch(SURE.name)
        and "=" in vote.text
        and ends_on_a_number(vote.text, task)
        and not has_slip(vote.text, task.prompt, task.locale)
        for vote in votes.cast[:1]
    )


def shows_working(votes: Votes) -> bool:
    return any(len(vote.text) > SHORT_CHARS and marked_answer(vote.text) for vote in votes.cast[:1])


@condition
def asks_for_fact(triage: Triage, votes: Votes) -> bool:
    """The model calls many a puzzle a fact, so its first answer must also have needed no working."""
    return triage.kind == "fact" and all(len(vote.text) <= SHORT_CHARS for vote in votes.cast[:1])


@condition
def computable(triage: Triage, votes: Votes) -> bool:
    """Also where the model was not asked, or could not say: a needless program costs only a call."""
    return triage.kind != "writing" and not asks_for_fact(triage, votes)
