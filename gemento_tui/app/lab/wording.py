"""Styles and short phrases that several panes share. A mark always goes with a colour."""

from core.engine.state import Call, Step
from gemento_tui.app.widgets.lines import Part

MUTED = "$text-muted"


def title(name: str) -> str:
    return name.replace("_", " ").capitalize()


def duration(seconds: float) -> str:
    if seconds < 1:
        return f"{seconds * 1000:.{int(seconds < 0.01)}f} ms"
    return f"{seconds:.1f} s" if seconds < 120 else f"{seconds / 60:.1f} min"


def mark(step: Step) -> Part:
    """How a step came out, in one character."""
    if step.failure:
        return "!", "$warning"
    return {"pass": ("✓", "$success"), "fail": ("✗", "$error"), None: ("", "")}[step.verdict]


def fullness(call: Call) -> float:
    """The share of the context that a call used."""
    return (call.reply.prompt_tokens + call.reply.output_tokens) / call.request.options.num_ctx


def speed(call: Call) -> float | None:
    seconds = call.reply.write_seconds or call.reply.seconds
    return call.reply.output_tokens / seconds if seconds else None
