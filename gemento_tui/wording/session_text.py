"""A session in words, JSON and Markdown, for the commands and the app alike."""

import functools
import json
import re
from collections.abc import Iterator
from typing import Any

from core.engine.state import RunState, Step
from core.events.kinds import StepStarted
from core.events.tool_call import ToolCall
from core.protocols.task import Score
from core.session import Session
from core.session.coverage import Coverage, coverage
from core.session.ledger import Effect, key_of
from core.session.standing import standing
from core.session.transfer import export_session
from core.text.strings import counted, printable
from tools.tables import rows_behind

STOP_REASONS = {
    "settled": "the answer was settled",
    "completed": "every stage has run",
    "unchanged": "the Tattoo stopped changing",
    "same_answer": "another loop gave the same answer",
    "max_loops": "the loop budget ran out",
    "max_calls": "the call budget ran out",
    "max_tool_calls": "the tool calls ran out before the work was done",
    "stuck": "the model kept asking for calls that could not be made",
    "max_tokens": "the token budget ran out",
    "max_seconds": "the time budget ran out",
    "unusable_reply": "the model gave no usable reply",
    "query_failed": "no query could be run",
    "timeout": "the model was still writing at the deadline",
}


def _value(session: Session) -> Any:
    """The answer as data. That of a query is its rows, unless the recipe asks for another form."""
    form, answer = session.setup.recipe.answer, session.info.answer
    queried = answer and "query" in session.state.tattoo.state and not (form.json_schema or form.labels)
    return call.result if queried and (call := rows_behind(session.steps)) else form.parse(answer)


def run_json(session: Session, score: Score | None = None) -> dict[str, Any]:
    info, refused_by = session.info, session.state.progress.refused_by
    keys = {"status", "stop_reason", "error", "answer", "loops", "calls", "prompt_tokens", "output_tokens"}
    keys |= {"seconds", "recipe", "model", "seed", "parent", "forked_at"}
    return {
        "session": info.id,
        **info.model_dump(include=keys),
        "turn": {"number": session.state.turn_number, **session.state.progress.usage.model_dump()},
        "settled": session.state.progress.settled,
        "standing": standing(session.setup.recipe, session.steps),
        "value": None if refused_by else _value(session),
        "coverage": read._asdict() if (read := share_read(session)) else None,
        "refused_by": refused_by or None,
        "pending": pending_json(session),
        "effects": [_effect_json(effect) for effect in session.effects],
        "plugins": list(session.setup.recipe.plugins),
        "score": score.value if score else None,
        "score_reason": score.reason if score else None,
    }


def pending_json(session: Session) -> dict[str, Any] | None:
    if (pending := session.pending) is None:
        return None
    call = pending.call.model_dump(mode="json", include={"name", "arguments"})
    return call | {"unknown": pending.unknown, "why": pending.question}


def _effect_json(effect: Effect) -> dict[str, Any]:
    call = effect.call.model_dump(mode="json", include={"name", "arguments", "result", "error"})
    return call | {"step": effect.step, "state": effect.state}


def pending_text(pending: Effect) -> str:
    """The exact call. What would not show on a screen is spelt out."""
    call = f"{pending.call.name} {json.dumps(pending.call.arguments, indent=2, ensure_ascii=False)}"
    shown = "".join(one if one.isprintable() or one == "\n" else ascii(one)[1:-1] for one in call)
    return f"{pending.question}\n{shown}"


def _loose_ends(session: Session) -> Iterator[str]:
    """Calls that no step shows, and the one that waits."""
    called = [effect for effect in session.effects if effect.state in ("made", "unknown")]
    steps = session.steps if called else ()  # A long history is slow to read.
    shown = {key_of(call) for step in steps for call in step.tool_calls if call.effect}
    for effect in called:
        if not effect.keys & shown:
            yield f"Called in a step that did not finish: {tool_line(effect.call)}"
    if pending := session.pending:
        yield pending_text(pending)


def share_read(session: Session) -> Coverage | None:
    """None unless the run has finished with an answer, and has documents."""
    answered = session.info.status == "finished" and session.info.answer is not None
    return _coverage(session, len(session.steps)) if answered and session.setup.task.documents else None


@functools.lru_cache(maxsize=1)  # The app asks at every repaint.
def _coverage(session: Session, steps: int) -> Coverage:
    """`steps` is their count, which tells the cache when the session has moved on."""
    return coverage(session.state.setup.task.documents, session.steps)


def show_json(session: Session, score: Score | None, state: RunState) -> dict[str, Any]:
    """With the steps and the Tattoo up to `state`."""
    steps = [step.model_dump(mode="json", exclude={"progress"}) for step in session.steps[: state.steps]]
    return run_json(session, score) | {"tattoo": state.tattoo.model_dump(mode="json"), "steps": steps}


def outcome(session: Session) -> str:
    """How a finished run ended, as a phrase."""
    info = session.info
    reason = STOP_REASONS.get(info.stop_reason or "", info.stop_reason or "")
    if info.answer is None:
        return f"no answer: {reason}"
    if refused_by := session.state.progress.refused_by:
        return f"the answer fails the check {refused_by}: {reason}"
    if info.stop_reason == "max_tool_calls":
        return f"unsettled: {reason}"
    if standing(session.setup.recipe, session.steps) == "rules hold":
        return "rules hold: only the answer's form was checked"
    unsettled = not session.state.progress.settled and info.stop_reason != "completed"
    return f"unsettled: {reason}" if unsettled else reason


def ending(session: Session, score: Score | None = None) -> str:
    """A line or two on where a session stands and what it cost."""
    return "\n".join((*_loose_ends(session), _standing_lines(session, score)))


def _standing_lines(session: Session, score: Score | None) -> str:
    info = session.info
    usage, turn = session.state.progress.usage, session.state.turn_number
    cost = f"{counted(usage.calls, 'call')}, {usage.tokens:,} tokens, {usage.seconds:.1f} s"
    cost = f"turn {turn}: {cost}" if turn > 1 else cost
    if info.status != "finished":
        status = info.status.capitalize()
        line = f"{status} after step {info.steps} ({cost}). Go on with: gemento resume {info.id}"
        if pending := session.pending:
            line += ' --approve, or --refuse "WHY"' + ", or --happened" * pending.unknown
            line += ". Give any --mcp or --tool-file again."
        return line
    line = f"Finished, {outcome(session)} ({cost})."
    if (read := share_read(session)) and read.note:
        line += f"\n{read.note}"
    return f"{line}\n{score_line(score)}" if score else line


def step_heading(step: Step | StepStarted) -> str:
    return f"{step.number}. {step.role}" + (f", loop {step.loop}" if step.loop else "")


def score_line(score: Score) -> str:
    return f"Score {score.value:g}{' (judged by a model)' * score.by_model}: {score.reason}"


def tool_line(call: ToolCall) -> str:
    values = list(call.arguments.values())
    arguments = (
        values[0]
        if len(values) == 1 and isinstance(values[0], str)
        else json.dumps(call.arguments, ensure_ascii=False)
    )
    result = f"error: {call.error} {call.hint}".strip() if call.error else call.text
    return f"{call.name} {arguments} → {'(made before) ' * (call.effect == 'reused')}{result}"


def export_text(session: Session, score: Score | None, *, as_json: bool) -> str:
    """The content of an export file."""
    if as_json:
        return json.dumps(export_session(session), indent=2) + "\n"
    return printable(_markdown(session, score))


def _markdown(session: Session, score: Score | None) -> str:
    """The whole run. Everything that a model, task or user wrote is fenced, so it stays text."""
    info = session.info
    facts = (
        f"{info.title}\nrecipe {info.recipe}, model {info.model}, seed {info.seed}\n{ending(session, score)}"
    )
    parts = [f"# Session {info.id}", _fenced(facts), "## Task", _fenced(session.setup.task.prompt)]
    for step in session.steps:
        parts.append(f"## {step_heading(step)}")
        parts += [_fenced(tool_line(call)) for call in step.tool_calls]
        parts.append(_fenced(step.summary))
    parts += ["## Answer", "None." if info.answer is None else _fenced(info.answer)]
    parts += ["## Tattoo", _fenced(session.state.tattoo.model_dump_json(indent=2), "json")]
    return "\n\n".join(parts) + "\n"


def _fenced(text: str, language: str = "text") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"
