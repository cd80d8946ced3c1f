"""Styles and short phrases that several panes share. A mark always goes with a colour."""

import re
import time
from collections import Counter
from collections.abc import Sequence

from core.engine.state import Call, Step
from core.model.base import Request
from core.text.strings import estimate_tokens
from gemento_tui.app.parts.live import Live
from gemento_tui.app.widgets import MUTED
from gemento_tui.app.widgets.lines import Line, Part


def title(name: str) -> str:
    return re.sub("[_-]", " ", name).replace(".", " › ").capitalize()


def step_names(stages: Sequence[str]) -> dict[str, str]:
    """Each stage's own name in words, after that of its recipe where two would read alike."""
    own = {stage: stage.rpartition(".")[2] for stage in stages}
    counts = Counter(own.values())
    return {
        stage: title(name if counts[name] == 1 else ".".join(stage.split(".")[-2:]))
        for stage, name in own.items()
    }


def duration(seconds: float) -> str:
    if seconds < 1:
        return f"{seconds * 1000:.{int(seconds < 0.01)}f} ms"
    return f"{seconds:.1f} s" if seconds < 120 else f"{seconds / 60:.1f} min"


def spinner(doing: str, live: Live | None, more: str = "") -> Line:
    seconds = time.monotonic() - live.started if live else 0
    sign = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"[int(seconds * 10) % 10]
    return Line(((doing, "$accent"), (f" {seconds:.0f} s{more}", MUTED)), (f"{sign} ", "$accent"))


def mark(step: Step) -> Part:
    """How a step came out, in one character."""
    if step.failure:
        return "!", "$warning"
    return {"pass": ("✓", "$success"), "fail": ("✗", "$error"), None: ("", "")}[step.verdict]


def prompt_size(request: Request) -> str:
    tokens = sum(estimate_tokens(message.content) for message in request.messages)
    return f"about {tokens:,} of {request.options.num_ctx:,} tokens"


def fullness(call: Call) -> float:
    """The share of the context that a call used."""
    return (call.reply.prompt_tokens + call.reply.output_tokens) / call.request.options.num_ctx


def speed(call: Call) -> float | None:
    seconds = call.reply.write_seconds or call.reply.seconds
    return call.reply.output_tokens / seconds if seconds else None
