"""Which names and numbers of an answer its evidence lacks."""

from fractions import Fraction

from core.engine.context import Outcome, StepContext
from core.memory.tattoo import Assertion
from core.plugins.declare import check
from core.text.answers import numbers_in
from core.text.names import names_in
from core.text.numbers import number_text, read_numbers, spelt_numbers
from core.text.strings import shorten
from core.text.units import unit_of
from tools.retrieval.words import content_terms
from tools.techniques.shared.search import search
from tools.techniques.shared.sums.equations import Worksheet

_SMALL = 10
"""A number up to this may have been counted."""
_WORKED_OUT = ("calculator", "python")


@check
async def check_support(ctx: StepContext) -> Outcome:
    """Refuse an answer with a name or number that its evidence lacks, and search again."""
    task, tattoo = ctx.task, ctx.tattoo
    notes = [a.text for a in tattoo.active if is_found(a)]
    long = ctx.state.setup.hides_documents
    evidence = "\n".join((task.prompt, *notes) if long else (task.source, *notes))
    answer, invented = ctx.answer, unsupported(ctx, evidence)
    new = content_terms(answer) - content_terms(f"{task.prompt} {tattoo.goal}")
    noted = " ".join(a.text for a in tattoo.active if is_found(a) or "=" in a.text)
    if long and not new & content_terms(noted):
        invented.append(shorten(answer, 80))
    if not invented:
        summary = "Every name and number in the answer is in the evidence."
        return Outcome(tattoo, summary, verdict=None if task.constraints else "pass", settle=True)
    if long and new:  # An answer that only echoes the question is no sign that evidence is missing.
        tattoo = await search(ctx, ctx.goal)
    critique = "Use only names and numbers that the text gives." if new else "Do not repeat the question."
    summary = f"Not in the evidence: {invented[0]}."
    return Outcome(tattoo.replace(critique=critique), summary, verdict="fail", rank=0.1)


def is_found(assertion: Assertion) -> bool:
    """It was retrieved, or a person gave it. A sum proves nothing about the numbers that went into it."""
    return assertion.kept or any(source not in _WORKED_OUT for source in assertion.evidence)


def unsupported(ctx: StepContext, evidence: str) -> list[str]:
    """The answer's full names and numbers that are neither in the evidence nor worked out from it."""
    answer, locale = ctx.answer, ctx.task.locale
    # A fall of 22 may be written -22, so signs are not compared.
    known = {abs(value) for value in numbers_in(evidence, locale)} | _converted(answer, evidence, locale)
    wanted = [abs(value) for value in numbers_in(answer, locale)]
    if not known.issuperset(wanted):
        known |= {abs(number.value) for number in spelt_numbers(evidence, locale)}
    sheet = Worksheet(locale=locale, mends=False)
    for line in (*(a.text for a in ctx.tattoo.active if not is_found(a)), *answer.splitlines()):
        sheet.redo(line)
    for equation in sheet.equations:
        if equation.right and all(n in known or n <= _SMALL or n == 100 for n in equation.operands):
            known |= {abs(equation.claimed), *equation.operands}
    names = [name for name in names_in(answer) if " " in name and name.casefold() not in evidence.casefold()]
    return names + [number_text(value) for value in wanted if value > _SMALL and value not in known]


def _converted(answer: str, evidence: str, locale: str) -> set[Fraction]:
    """The evidence's quantities in the units that the answer uses."""
    units = {unit for n in read_numbers(answer, locale) if (unit := unit_of(answer, n.start, n.end))}
    found = read_numbers(evidence, locale) if units else ()
    stated = {(n.value, unit) for n in found if (unit := unit_of(evidence, n.start, n.end))}
    return {abs(value) for old, unit in stated for new in units if (value := unit.convert(old, new))}
