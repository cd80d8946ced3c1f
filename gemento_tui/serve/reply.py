"""What a run that has ended gives its client: a message, or an error."""

import json
import secrets
from dataclasses import dataclass
from typing import Any, Literal

from core.basics.errors import ContextOverflowError, PluginError
from core.engine.call_text import calls_in
from core.engine.calling.arguments import argument_problem
from core.model.base import ToolRequest
from core.protocols.task import Task
from core.session import Session
from core.text.measure import unfenced
from core.text.strings import shorten
from gemento_tui.serve.errors import ApiError
from gemento_tui.serve.runs import ServedRun

# The lab has retried already, and the official client would start the whole run twice more.
_FINAL = {"x-should-retry": "false"}


@dataclass(frozen=True)
class Answer:
    finish_reason: Literal["stop", "length", "tool_calls"]
    content: str | None = None
    calls: tuple[dict[str, Any], ...] = ()


def answer_of(run: ServedRun) -> Answer:
    """Raises `ApiError` where there is nothing that a client may rely on."""
    _require_finished(run)
    session, request = run.session, run.request
    text, task = session.info.answer, session.setup.task
    if text is None:
        return _cut_short(session, request.stop)
    if check := session.state.progress.refused_by:
        reasons = (step.summary for step in reversed(session.steps) if step.verdict == "fail")
        message = f"No answer passed the check {check}. {shorten(next(reasons, ''), 300)}"
        raise ApiError(422, message, "answer_refused")
    calls = calls_in(text, task)
    if problem := _calls_problem(calls, task):
        raise ApiError(422, f"The model made no valid tool call: {problem}.", "invalid_tool_call")
    if calls:
        wanted = calls if request.parallel_tool_calls else calls[:1]
        return Answer("tool_calls", calls=tuple(map(_call_json, wanted)))
    if session.setup.recipe.answer.json_schema is not None:
        return Answer("stop", unfenced(text))
    return Answer("stop", _before_stop(text, request.stop))


def _require_finished(run: ServedRun) -> None:
    info = run.session.info
    if run.work.cancelled():
        advice = f" Go on with: gemento resume {info.id}" if run.stored else ""
        raise ApiError(503, f"The server is stopping, and the run is paused.{advice}", "server_stopping")
    run.work.result()
    if info.stop_reason == ContextOverflowError.stop_reason:
        raise ApiError(400, info.error or "", "context_length_exceeded", param="messages")
    if info.status == "failed":
        status = 500 if info.stop_reason == PluginError.stop_reason else 502
        raise ApiError(status, info.error or "", info.stop_reason, headers=_FINAL)


def _cut_short(session: Session, stop: list[str]) -> Answer:
    """The engine takes no partial reply for an answer, but a client expects one, marked as such."""
    attempts = [step for step in session.steps if step.attempt and step.calls]
    if not attempts or (last := attempts[-1].calls[-1]).reply.finish == "stop":
        summary = shorten(attempts[-1].summary, 300) if attempts else ""
        raise ApiError(422, f"The recipe gave no answer. {summary}".strip(), "no_answer")
    # Half a list of calls is no message, and a user's check has not seen this text.
    hidden = session.setup.recipe.checks or (session.setup.task.functions and last.request.format)
    text = "" if hidden else last.reply.text
    kept = _before_stop(text, stop)
    return Answer("length" if kept == text else "stop", kept)


def _before_stop(text: str, stop: list[str]) -> str:
    return text[: min((text.index(one) for one in stop if one and one in text), default=len(text))]


def _calls_problem(calls: list[ToolRequest], task: Task) -> str:
    """A recipe may leave calls unchecked, or end on ones that failed. A client gets neither."""
    schemas = {function.name: function.parameters for function in task.functions}
    for call in calls:
        if call.name not in schemas:
            return f"there is no function named {shorten(call.name, 80)!r}"
        if problem := argument_problem(call.arguments, schemas[call.name]):
            return f"its call of {call.name} did not fit the schema ({problem})"
    return "it called no function" if task.must_call and not calls else ""


def _call_json(call: ToolRequest) -> dict[str, Any]:
    function = {"name": call.name, "arguments": json.dumps(call.arguments, ensure_ascii=False)}
    return {"id": f"call_{secrets.token_hex(12)}", "type": "function", "function": function}
