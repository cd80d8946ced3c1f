"""Asking a model for better instructions. This is the only prompt that ever holds a gold answer."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from core.batch.results import TrialResult
from core.recipes.schema import Recipe, Stage
from core.session import Session
from core.text.strings import estimate_tokens, printable
from tasksets.case import Case
from tasksets.scorers import TextGold

MOST_MISTAKES = 8
_MISTAKE_TOKENS = 1000
"""For all that are shown at once. On a CPU, reading them takes as long as several trials."""
_REPLY_TOKENS = 300
_TASK_CHARS = 1200
_REPLY_CHARS = 400
_ANSWER_CHARS = 300
_SHORTEST_SHARED = 30
_LABEL_CHARS = 40
_MOST_LABELS = 30
# Each ask ends with a form to fill in. Without one, a small teacher only restates the task.
_ASK_FOR_LABELS = (
    "Say in a few words what kind of task gets each of these answers, going by the right answers above. "
    "Reply with these lines alone, filled in:"
)
_ASK_FOR_METHOD = """\
Give a short method that works for any such task and avoids these mistakes. \
Reply with these lines alone, filled in:
First, ...
Then, ...
End with ..."""


class Mistake(NamedTuple):
    case: Case
    trial: TrialResult


def fitting(mistakes: Sequence[Mistake]) -> list[Mistake]:
    """The first of these, as many as one request has room for."""
    chosen = list(mistakes[:MOST_MISTAKES])
    while len(chosen) > 1 and estimate_tokens(_listing(chosen)) > _MISTAKE_TOKENS:
        chosen.pop()
    return chosen


def request(instructions: str, mistakes: Sequence[Mistake], lessons: Sequence[Case]) -> str:
    labels = _labels(lessons)
    parts = (
        "An assistant does many tasks of one kind. You write its instructions.",
        instructions and f"Its instructions now:\n{instructions}",
        _listing(mistakes),
        "Write new instructions for tasks that it has not seen. Do not repeat or solve the tasks above."
        + " Keep what is still of use." * bool(instructions),
        "\n".join((_ASK_FOR_LABELS, *(f"{label}: ..." for label in labels))) if labels else _ASK_FOR_METHOD,
    )
    return "\n\n".join(part for part in parts if part)


def teacher_recipe(pupil: Recipe) -> Recipe:
    """With the pupil's context size, as another would make Ollama load the model again."""
    return Recipe(
        name="teacher",
        before=("teacher",),
        stages={"teacher": Stage(prompt="", retries=0, max_tokens=_REPLY_TOKENS, temperature=0.6)},
        options=Recipe().options.replace(num_ctx=pupil.options.num_ctx),
        budget=Recipe().budget.replace(call_seconds=pupil.budget.call_seconds),
    )


def instructions_from(session: Session) -> str:
    """What the teacher wrote. Of a reply that was cut off, the whole lines are still worth a try."""
    for call in (call for step in session.steps for call in step.calls):
        text = call.reply.text if call.reply.finish == "stop" else call.reply.text.rpartition("\n")[0]
        return printable(text).strip()
    return ""


def _listing(mistakes: Sequence[Mistake]) -> str:
    head, tail = _shared([mistake.case.task.prompt for mistake in mistakes])
    frame = f"Each task reads:\n{_clip(head, _TASK_CHARS)}...{_clip(tail, _TASK_CHARS)}\n\n"
    parts = [f"{frame if head or tail else ''}It got these wrong."]
    for mistake in mistakes:
        own = mistake.case.task.prompt.removeprefix(head).removesuffix(tail)
        parts.append("\n".join((f"Task: {_clip(own.strip(), _TASK_CHARS)}", *_verdict(mistake))))
    return "\n\n".join(parts)


def _verdict(mistake: Mistake) -> Iterator[str]:
    case, trial = mistake
    yield f"Wrong reply: {_clip(trial.answer or '(none)', _REPLY_CHARS)}"
    if case.expected:
        yield f"Right answer: {_clip(case.expected, _ANSWER_CHARS)}"
    if not case.expected or trial.failure != "wrong answer" or trial.score:
        yield f"Fault: {_clip(trial.reason, _ANSWER_CHARS)}"


def _shared(prompts: Sequence[str]) -> tuple[str, str]:
    """The whole words that all the prompts begin and end with, which the teacher need read only once."""
    if len(set(prompts)) < 2:
        return "", ""
    words = [re.split(r"(?<=\s)", prompt) for prompt in prompts]
    head = _common_start(words)
    tail = _common_start([one[len(head) :][::-1] for one in words])[::-1]
    first, last = (text if len(text := "".join(part)) >= _SHORTEST_SHARED else "" for part in (head, tail))
    return first, last


def _common_start(lists: Sequence[list[str]]) -> list[str]:
    return [same[0] for same in takewhile(lambda words: len(set(words)) == 1, zip(*lists, strict=False))]


def _labels(lessons: Sequence[Case]) -> list[str]:
    """The answers, where they are a few short texts that recur. A count or an option's letter is no label."""
    if not all(isinstance(case.gold, TextGold) for case in lessons):
        return []
    answers = sorted({case.expected for case in lessons})
    few = len(answers) <= min(len(lessons) / 2, _MOST_LABELS)
    return answers if few and all(0 < len(answer) <= _LABEL_CHARS for answer in answers) else []


def _clip(text: str, most: int) -> str:
    """Keeps both ends, since a question or a conclusion tends to come last."""
    return text if len(text) <= most else f"{text[: most // 2]} [...] {text[-most // 2 :]}"
