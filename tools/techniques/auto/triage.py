"""The model says what kind of task it has, so that no word list has to."""

from core.engine.context import Outcome, StepContext
from core.memory.tattoo import Tattoo
from core.plugins.declare import condition, reply_kind
from core.text.json_data import record_of
from core.text.json_reader import read_object
from tools.techniques.shared.agreement import SHORT_CHARS
from tools.techniques.shared.votes import votes_in

_KINDS = ["calculation", "fact", "writing"]


@reply_kind(schema=record_of({"kind": {"type": "string", "enum": _KINDS}}), whole=False)
def task_kind(reply: str, ctx: StepContext, tattoo: Tattoo) -> Outcome:
    kind = (read_object(reply, ("kind",)) or {}).get("kind")
    if kind not in _KINDS:
        return Outcome(tattoo, "It named no kind of task.")
    return Outcome(tattoo.add(str(kind), ctx.name, kind="task_kind"), f"The kind of task: {kind}.")


def _named(tattoo: Tattoo) -> str | None:
    return next((a.text for a in reversed(tattoo.active) if a.kind == "task_kind"), None)


@condition
def asks_for_fact(tattoo: Tattoo) -> bool:
    """The model calls many a puzzle a fact, so its first answer must also have needed no working."""
    return _named(tattoo) == "fact" and all(len(vote.text) <= SHORT_CHARS for vote in votes_in(tattoo)[:1])


@condition
def computable(tattoo: Tattoo) -> bool:
    """Also where the model was not asked, or could not say: a needless program costs only a call."""
    return _named(tattoo) != "writing" and not asks_for_fact(tattoo)
