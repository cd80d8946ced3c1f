"""Reasons to pause a run between two steps."""

from dataclasses import dataclass

from core.engine.context import Outcome
from core.engine.progress import advance
from core.engine.scope import Turn
from core.engine.state import RunState
from core.session.session import Session

EVENTS = {
    "tool_error": "on a tool error",
    "unusable_reply": "on an unusable reply",
    "refuted": "on a refuted assertion",
    "answer_changed": "on a changed answer",
    "finishing": "before a step that may finish the run",
}


@dataclass(frozen=True)
class Breakpoints:
    stages: frozenset[str] = frozenset()
    """Pause before each of these."""
    events: frozenset[str] = frozenset()
    """Keys of `EVENTS`."""

    def __len__(self) -> int:
        return len(self.stages) + len(self.events)

    def hit(self, session: Session) -> str:
        """Why to pause after the session's latest step, as a phrase, or nothing."""
        if not self or not session.steps or (turn := session.next) is None:
            return ""
        step = session.steps[-1]
        earlier = session.steps[-2].answer if len(session.steps) > 1 else None
        happened = {
            "tool_error": any(call.error for call in step.tool_calls),
            "unusable_reply": bool(step.failure) or any(call.problem for call in step.calls),
            "refuted": any(new.get("status") == "refuted" for new in step.changes.changed.values()),
            "answer_changed": step.answer != earlier,
            "finishing": "finishing" in self.events and _may_finish(session, turn),
        }
        reasons = [phrase for event, phrase in EVENTS.items() if event in self.events and happened[event]]
        if turn.name in self.stages:
            reasons.append(f"before {turn.name}")
        return " and ".join(reasons)


def _may_finish(session: Session, turn: Turn) -> bool:
    """A run is over the moment its last step is stored, so ask what would follow if that step went well."""
    registry, state, is_role = session.registry, session.state, turn.stage.check is None
    if turn.fault:
        return False
    settles = not is_role or registry.replies[turn.stage.reply].settles
    answered = state.tattoo.replace(answer=state.tattoo.answer or "any")
    usage = state.progress.usage.replace(calls=state.progress.usage.calls + is_role)
    outcome = Outcome(answered, "", verdict="pass" if settles else None, settle=settles)
    tattoo, progress = advance(turn, outcome, usage, registry)
    last = session.steps[-1].replace(progress=progress)
    return session.turn_after(RunState(state.setup, tattoo, last)) is None
