"""What the inspector shows: a step, a request, or an assertion's history, as pages of text."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from core.engine.edits import describe
from core.engine.state import Call, Step
from core.events.tool_call import ToolCall
from core.memory.memo import Memo
from core.memory.tattoo import Assertion, Tattoo
from core.model.base import Request
from core.session import Session
from core.text.passages import resolve
from core.text.strings import counted, shorten
from gemento_tui.app.parts.wording import duration, fullness, speed
from gemento_tui.app.widgets import MUTED
from gemento_tui.app.widgets.lines import Line, line, paragraphs
from gemento_tui.wording.memory_text import entries, memo_state

_HEADING = "bold $primary"
_GAUGE = 20
_GIST = 300


@dataclass(frozen=True)
class Page:
    name: str
    lines: Sequence[Line]
    exact: str = ""
    """What copying gives, where that is not the text on show."""
    group: str = ""

    @property
    def text(self) -> str:
        return self.exact or "\n".join(one.lead[0] + one.text for one in self.lines)


def step_pages(step: Step, before: Tattoo | None = None) -> list[Page]:
    """`before` is the Tattoo that the step began with."""
    pages = [Page("Overview", list(_overview(step)))]
    for number, call in enumerate(step.calls, 1):
        group = f"Call {number}" + " !" * bool(call.problem)
        sent = request_pages(call.request, group)
        pages += [sent[0], _reply(call, group), *sent[1:]]
    left_out = left_out_pages(before, step.calls[0].request) if before and step.calls else []
    return [pages[0], *left_out, *pages[1:], *(_tool(call) for call in step.tool_calls)]


def request_pages(request: Request, group: str = "") -> list[Page]:
    lines: list[Line] = []
    for message in request.messages:
        asked = [_json(call.model_dump()) for call in message.tool_calls]
        lines += _section(f"{message.role} {message.tool_name}", "\n".join([message.content, *asked]))
    messages = [message.model_dump(exclude_defaults=True) for message in request.messages]
    pages = [Page("Messages", lines, _json(messages), group)]
    data = {
        "Schema": request.format,
        "Tools": [tool.model_dump() for tool in request.tools],
        "Options": {"model": request.model, **request.options.model_dump(), "deadline": request.deadline},
    }
    return pages + [
        Page(name, paragraphs(_json(value)), group=group) for name, value in data.items() if value
    ]


def left_out_pages(tattoo: Tattoo, request: Request) -> list[Page]:
    """What was stored and is not in the prompt, if anything. The prompt itself is the witness."""
    sent = "\n".join(message.content for message in request.messages)
    memos = [memo for memo in entries(tattoo.memory) if not all(text in sent for text in memo.texts)]
    assertions = [a for a in tattoo.recent if a.visible and a.text not in sent]
    lines: list[Line] = []
    if assertions:
        lines.append(
            line(
                f"Assertions that this role does not see, or that did not fit ({len(assertions):,})", _HEADING
            )
        )
        lines += [*(_fact(a.id, shorten(a.text, _GIST)) for a in assertions), line()]
    if memos:
        counts = f"{len(memos):,} of {len(entries(tattoo.memory)):,}"
        lines.append(line(f"Memory that is not shown, or only in part ({counts})", _HEADING))
    for memo in memos:
        state = "" if memo.active else f"({memo_state(memo)}) "
        lines.append(_fact(memo.id, state + shorten(" → ".join(memo.texts), _GIST)))
    return [Page("Left out", lines)] if lines else []


def memo_page(memo: Memo) -> Page:
    lines = _section(memo.kind.capitalize(), memo.text)
    for message in memo.between:
        lines += _section(message.role, "\n".join([message.content, *(c.name for c in message.tool_calls)]))
    return Page(memo.id, lines if memo.answer is None else [*lines, *_section("Answer", memo.answer)])


def assertion_page(session: Session, at: int, assertion: Assertion) -> Page:
    lines = [*paragraphs(assertion.text, "bold"), line()]
    lines += [_fact("status", assertion.status + ", pinned" * assertion.pinned)]
    lines += [_fact("author", assertion.author)]
    if assertion.confidence is not None:
        lines.append(_fact("confidence", f"{assertion.confidence:g}"))
    lines += [
        _fact("kind", assertion.kind),
        *(_fact(key, str(value)) for key, value in assertion.data.items()),
    ]
    lines += [line(), line("History", _HEADING), *_history(session, at, assertion.id)]
    lines += [line(), line("Evidence", _HEADING)]
    for reference in assertion.evidence:
        passage = resolve(reference, session.state_at(at).setup.task.documents)
        lines.append(line(f"{reference} in {passage.source}" if passage else reference, "$secondary"))
        lines += paragraphs(passage.text, lead=("  ", "")) if passage else []
    return Page(assertion.id, lines if assertion.evidence else [*lines, line("None.", MUTED)])


def _history(session: Session, at: int, key: str) -> Iterator[Line]:
    # Each turn numbers its assertions afresh.
    start = max((step.number for step in session.steps[:at] if step.changes.follow_up), default=0)
    if not start and any(given.id == key for given in session.setup.task.assertions):
        yield _fact("start", "given with the task")
    for step in session.steps[start:at]:
        who = "you" if step.kind == "edit" else step.role
        for made in step.changes.added:
            if made.id == key:
                yield _fact(f"step {step.number}", f"{who} made it: {made.text}")
        if changed := step.changes.changed.get(key):
            what = "; ".join(f"{name} → {value}" for name, value in changed.items() if value not in ("", []))
            yield _fact(f"step {step.number}", f"{who} changed it: {what}")


def _overview(step: Step) -> Iterator[Line]:
    yield from _section("Result", step.summary)
    yield from _section("Changes to the Tattoo", describe(step.changes) if step.changes else "None.")
    for number, call in enumerate(step.calls, 1):
        yield line(f"Call {number} · {call.request.model}", _HEADING)
        yield from _timings(call)
        yield line()


def _timings(call: Call) -> Iterator[Line]:
    reply, share = call.reply, fullness(call)
    if call.problem:
        yield _fact("unusable", call.problem, "$warning")
    for fault in reply.faults:
        yield _fact("retried", fault, "$warning")
    tokens = f"{reply.prompt_tokens:,} read, {reply.output_tokens:,} written"
    yield _fact("tokens", tokens + " (estimated)" * reply.tokens_estimated)
    phases = {"load": reply.load_seconds, "read": reply.read_seconds, "write": reply.write_seconds}
    details = [f"{name} {duration(seconds)}" for name, seconds in phases.items() if seconds]
    yield _fact("time", " · ".join([duration(reply.seconds), *details, f"{speed(call) or 0:.0f} tok/s"]))
    filled = min(_GAUGE, max(1, round(share * _GAUGE)))
    size = f" {share:.0%} of {counted(call.request.options.num_ctx, 'token')}"
    yield Line((("━" * filled, "$accent"), ("┄" * (_GAUGE - filled), MUTED), (size, "")), _label("context"))
    yield _fact("ended by", reply.finish)


def _reply(call: Call, group: str) -> Page:
    reply = call.reply
    asked = "\n".join(_json(one.model_dump()) for one in reply.tool_calls)
    lines = _section("Thinking", reply.thinking) if reply.thinking else []
    lines += _section("Raw reply", reply.text or "(empty)")
    odds = "\n".join(f"{chance:6.1%}  {word}" for word, chance in reply.odds.items())
    lines += _section("Chances of the first word", odds) if odds else []
    lines += _section("Tool calls", asked) if asked else []
    return Page("Reply", lines, "" if reply.thinking or asked else reply.text, group)


def _tool(call: ToolCall) -> Page:
    result = ("Error", f"{call.error}\n{call.hint}") if call.error else ("Result", call.text)
    lines = [*_section("Arguments", _json(call.arguments)), *_section(*result)]
    return Page(call.name, [*lines, _fact("time", duration(call.seconds))], group="Tool calls")


def _section(heading: str, text: str) -> list[Line]:
    return [line(heading.strip(), _HEADING), *paragraphs(text), line()]


def _label(name: str) -> tuple[str, str]:
    return f"{name:<11}", MUTED


def _fact(name: str, value: str, style: str = "") -> Line:
    return Line(((value, style),), _label(name))


def _json(value: object) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False)
