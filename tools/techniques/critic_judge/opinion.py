"""A blind Critic solves the task again, and Python compares."""

from core.engine.context import Outcome
from core.memory.tattoo import Tattoo
from core.plugins.declare import reply_kind
from core.protocols.task import Task
from core.text.answers import same_answer
from core.text.strings import shorten
from core.text.working import conclusion


@reply_kind(solves=True)
def opinion(reply: str, task: Task, tattoo: Tattoo) -> Outcome:
    own = reply if task.functions else conclusion(reply)
    if tattoo.answer is not None and same_answer(own, tattoo.answer, task.locale):
        critique = "An independent solution reached the same answer."
        return Outcome(tattoo.replace(critique=critique), f"{reply}\n\n{critique}", verdict="pass")
    critique = f"An independent solution reached another answer: {shorten(own, 160)}"
    summary = f"{reply}\n\nThat differs from the proposed answer."
    return Outcome(tattoo.replace(critique=critique), summary, verdict="fail")
