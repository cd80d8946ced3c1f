"""Prose replies. A small model reasons best in prose, so Python takes the structure out afterwards."""

import re

from core.engine.context import Outcome, StepContext
from core.memory.tattoo import Tattoo
from core.text.answers import answer_key, stated_answer
from core.text.passages import sentences
from core.text.strings import shorten

_MOST_CLAIMS = 6
_MOST_CALCULATIONS = 12
_CLAIM_CHARS = 300
_MOST_QUESTIONS = 3
_ORNAMENT = re.compile(r"^(?:[-*•#>\s]+|\[\w{1,8}\]|\d{1,2}[.)]\s|step \d{1,2}[:.])+", re.IGNORECASE)
_STEP_HEADING = re.compile(r"^[#* ]{0,6}step \d{1,2}[:.][^\n\d=]{0,100}\n", re.IGNORECASE | re.MULTILINE)
_CALCULATION = re.compile(r"[=≈].{0,80}?\d")
_ARITHMETIC = re.compile(r"\d[^\d\n=]{0,40}(?:[-+*/×÷x]|\\times|\\div|% of)[^\d\n=]{0,6}\d[^=]{0,120}[=≈]")
_ANNOUNCES_ANSWER = re.compile(r"^[#* ]{0,6}step \d.{0,60}\banswer", re.IGNORECASE | re.MULTILINE)
_AFTERWORD_CHARS = 300
"""With more than this after it, a stated answer is part of an essay, and not its conclusion."""


def answer(text: str, ctx: StepContext, tattoo: Tattoo) -> Outcome:
    """The whole reply is the answer."""
    return Outcome(_answered(tattoo, text), text, attempt=True)


def proposal(text: str, ctx: StepContext, tattoo: Tattoo) -> Outcome:
    """The working becomes assertions, and the conclusion the answer."""
    if _stays_whole(text, ctx):
        return answer(text, ctx, tattoo)
    lines = claims_in(text)
    questions = dict.fromkeys((*tattoo.open_questions, *(line for line in lines if line.endswith("?"))))
    asked = [question for question in questions if question not in ctx.state.setup.task.prompt]
    tattoo = tattoo.replace(open_questions=tuple(asked[: max(_MOST_QUESTIONS, len(tattoo.open_questions))]))
    if not ctx.state.setup.task.assertions:  # Claims under review are not mixed with remarks on them.
        tattoo = _with_working(lines, ctx, tattoo)
    return Outcome(_answered(tattoo, conclusion(text)), text, attempt=True)


def working(text: str, ctx: StepContext, tattoo: Tattoo) -> Outcome:
    """The calculations, or else the last statements, become assertions."""
    return Outcome(_with_working(claims_in(text), ctx, tattoo), text)


def _with_working(lines: list[str], ctx: StepContext, tattoo: Tattoo) -> Tattoo:
    statements = [line for line in lines if not line.endswith("?")]
    for line in _calculations(statements)[-_MOST_CALCULATIONS:] or statements[-_MOST_CLAIMS:]:
        tattoo = tattoo.propose(line, ctx.turn.name)
    return tattoo


def sample(text: str, ctx: StepContext, tattoo: Tattoo) -> Outcome:
    """One vote. Equal samples all count, so it is added even when it is there already."""
    vote = text if _stays_whole(text, ctx) else conclusion(text)
    return Outcome(tattoo.add(vote, ctx.turn.name).replace(answer=vote), text, attempt=True)


def plan(text: str, ctx: StepContext, tattoo: Tattoo) -> Outcome:
    return Outcome(tattoo.replace(plan=text), text)


def note(text: str, ctx: StepContext, tattoo: Tattoo) -> Outcome:
    """Free comment, kept as the critique."""
    return Outcome(tattoo.replace(critique=shorten(text, 600)), text)


def opinion(text: str, ctx: StepContext, tattoo: Tattoo) -> Outcome:
    """An independent solution. Python compares it with the answer, which the role need not see."""
    own = text if ctx.state.setup.task.functions else conclusion(text)
    if tattoo.answer is not None and answer_key(own) == answer_key(tattoo.answer):
        critique = "An independent solution reached the same answer."
        return Outcome(tattoo.replace(critique=critique), f"{text}\n\n{critique}", verdict="pass")
    critique = f"An independent solution reached another answer: {shorten(own, 160)}"
    return Outcome(
        tattoo.replace(critique=critique), f"{text}\n\nThat differs from the proposed answer.", verdict="fail"
    )


def conclusion(text: str) -> str:
    """The answer without its working. Where no working can be told apart, the whole reply."""
    if (stated := stated_answer(text)) and len(text) - text.rfind(stated) - len(stated) <= _AFTERWORD_CHARS:
        return re.sub(r"(?<=\d)\.$|\\(?=[$%])", "", stated)
    if not _ARITHMETIC.search(text):
        _, *steps = _STEP_HEADING.split(text)
        return steps[-1].strip() if steps and _ANNOUNCES_ANSWER.search(text) else text
    # The result may be a list of its own, or the last sentence of the working.
    last = next(
        part for part in reversed(_STEP_HEADING.sub("", text).split("\n\n")) if re.search(r"\d", part)
    )
    numbered = [line for line in claims_in(last) if re.search(r"\d", line)]
    return numbered[-1] if numbered and _ARITHMETIC.search(last) else last.strip()


def claims_in(text: str) -> list[str]:
    """The sentences of a reply, without list marks and lead-ins."""
    plain = (
        _ORNAMENT.sub("", part).replace("**", "").strip()
        for line in _STEP_HEADING.sub("", text).splitlines()
        for part in sentences(line)
    )
    return [
        shorten(line, _CLAIM_CHARS) for line in plain if re.search(r"\w", line) and not line.endswith(":")
    ]


def _calculations(lines: list[str]) -> list[str]:
    """The lines that work something out, with `x = 2 * 3` and `x = 6` joined as `x = 2 * 3 = 6`."""
    joined: list[str] = []
    for line in filter(_CALCULATION.search, lines):
        label, _, rest = line.partition("=")
        if joined and label.strip(" &") in ("", joined[-1].partition("=")[0].strip()):
            joined[-1] += f" = {rest.strip()}"
        else:
            joined.append(line)
    return joined


def _stays_whole(text: str, ctx: StepContext) -> bool:
    """Under rules of form, with functions on offer or with a block of code, all of a reply is its answer."""
    task = ctx.state.setup.task
    return bool(task.constraints or task.functions) or "```" in text


def _answered(tattoo: Tattoo, text: str) -> Tattoo:
    """The critique and directive were about the old answer, so they go with it."""
    return tattoo.replace(answer=text, critique="", directive="")
