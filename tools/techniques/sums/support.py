"""Which names and numbers of an answer its evidence lacks."""

from fractions import Fraction

from core.engine.context import StepContext
from core.memory.tattoo import Assertion
from core.text.answers import numbers_in
from core.text.names import names_in
from core.text.numbers import number_text, read_numbers, spelt_numbers
from core.text.units import unit_of
from tools.techniques.sums.equations import Worksheet

_SMALL = 10
"""A number up to this may have been counted."""
_WORKED_OUT = ("calculator", "python")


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
