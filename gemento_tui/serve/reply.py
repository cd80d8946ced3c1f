"""What a run that has ended gives its client: a message, or an error."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from core.basics.errors import ContextOverflowError, PluginError
from core.engine.call_text import calls_in
from core.engine.calling.arguments import argument_problem
from core.model.base import Reply, ToolRequest
from core.protocols.task import Task
from core.session import Session
from core.text.measure import unfenced
from core.text.strings import shorten
from gemento_tui.serve.errors import ApiError
from gemento_tui.serve.live import before, call_marks, opening
from gemento_tui.serve.runs import ServedRun

# The lab has retried already, and the official client would start the whole run twice more.
_FINAL = {"x-should-retry": "false"}


@dataclass(frozen=True)
class Answer:
    finish_reason: Literal["stop", "length", "tool_calls"]
    content: str = ""
    thinking: str = ""
    calls: tuple[ToolRequest, ...] = ()


def answer_of(run: ServedRun) -> Answer:
    """Raises `ApiError` where there is nothing that a client may rely on."""
    _require_finished(run)
    session, request = run.session, run.request
    if session.info.answer is not None and (check := session.state.progress.refused_by):
        reasons = (step.summary for step in reversed(session.steps) if step.verdict == "fail")
        message = f"No answer passed the check {check}. {shorten(next(reasons, ''), 300)}"
        raise ApiError(422, message, "answer_refused")
    answer = stored_answer(session, len(session.steps), may_be_empty=any(request.stop))
    if answer.finish_reason != "length" and (problem := _calls_problem(answer.calls, session.setup.task)):
        raise ApiError(422, f"The model made no valid tool call: {problem}.", "invalid_tool_call")
    if (kept := before(answer.content, request.stop)) != answer.content:
        answer = replace(answer, content=kept, finish_reason="tool_calls" if answer.calls else "stop")
    answer = replace(answer, calls=answer.calls[: None if request.parallel_tool_calls else 1])
    return _after_what_was_sent(answer, run)


def stored_answer(session: Session, number: int, *, may_be_empty: bool = False) -> Answer:
    """The message that a session's first steps come to."""
    setup, text = session.setup, session.state_at(number).answer
    attempts = [step for step in session.steps[:number] if step.attempt and step.calls]
    if text is None:  # The engine takes no partial reply for an answer, but a client expects one, so marked.
        last = attempts[-1].calls[-1] if attempts else None
        if last and last.reply.finish != "stop":
            # Half a list of calls is no message, and a user's check has not seen this text.
            hidden = setup.recipe.checks or (setup.task.functions and last.request.format)
            partial = "" if hidden else opening(last.reply.text, setup.task.prefill)
            return Answer("length", partial, last.reply.thinking)
        if last and may_be_empty and not (last.reply.text.strip() or last.reply.malformed):
            return Answer("stop")
        summary = shorten(attempts[-1].summary, 300) if attempts else ""
        raise ApiError(422, f"The recipe gave no answer. {summary}".strip(), "no_answer")
    made = next((step.calls for step in reversed(attempts) if step.answer == text), ())
    # Where a written call had to be confirmed, the model's words are in the reply before that.
    free = [call.reply for call in made if not (call.problem or call.request.format)]
    reply = free[-1] if free else made[-1].reply if made else Reply()
    if calls := calls_in(text, setup.task):
        named = (call.replace(id=f"call_{session.id}_{place}") for place, call in enumerate(calls))
        beside = reply.text if reply.tool_calls else before(reply.text, call_marks(setup.task))
        return Answer(
            "tool_calls", opening(beside, setup.task.prefill).rstrip(), reply.thinking, tuple(named)
        )
    if setup.recipe.answer.json_schema is not None:
        return Answer("stop", unfenced(text), reply.thinking)
    written = reply.text.rstrip() if reply.text.strip() == text else text
    return Answer("stop", opening(written, setup.task.prefill), reply.thinking)


def _after_what_was_sent(answer: Answer, run: ServedRun) -> Answer:
    """What was streamed cannot be taken back, so the message begins with it even after a retry."""
    sent, content = run.live.sent, answer.content
    if not sent or content.lstrip().startswith(sent.lstrip()):
        return replace(answer, content=sent + content.lstrip()[len(sent.lstrip()) :] if sent else content)
    *rejected, last = run.session.steps[-1].calls
    if answer.calls:
        return replace(answer, content=sent)
    if any(call.reply.finish != "stop" for call in rejected):
        return Answer("length", sent)
    if any(call.problem for call in rejected):  # The words stood beside a call that would not do.
        return replace(answer, content=f"{sent}\n\n{content}")
    if last.reply.thinking and not last.reply.faults:  # Only a closing tag showed where its thinking ended.
        return replace(answer, content=sent + before(run.live.held, run.request.stop).rstrip())
    raise ApiError(502, "The model server broke off midway, and its next reply differs.", "server_error")


def _require_finished(run: ServedRun) -> None:
    info = run.session.info
    advice = f" Go on with: gemento resume {info.id}" if run.stored else ""
    if run.work.cancelled():
        raise ApiError(503, f"The server is stopping, and the run is paused.{advice}", "server_stopping")
    run.work.result()
    if info.stop_reason == ContextOverflowError.stop_reason:
        raise ApiError(400, info.error or "", "context_length_exceeded", param="messages")
    if info.status == "failed":
        status = 500 if info.stop_reason == PluginError.stop_reason else 502
        raise ApiError(status, info.error or "", info.stop_reason, headers=_FINAL)
    if info.status != "finished":
        raise ApiError(409, f"The run waits for a person's approval.{advice}", "run_paused", headers=_FINAL)


def _calls_problem(calls: Sequence[ToolRequest], task: Task) -> str:
    """A recipe may leave calls unchecked, or end on ones that failed. A client gets neither."""
    schemas = {function.name: function.parameters for function in task.functions}
    for call in calls:
        if call.name not in schemas:
            return f"there is no function named {shorten(call.name, 80)!r}"
        if problem := argument_problem(call.arguments, schemas[call.name]):
            return f"its call of {call.name} did not fit the schema ({problem})"
    return "it called no function" if task.must_call and not calls else ""
