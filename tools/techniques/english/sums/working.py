"""Deciding without a model whether a worked answer can stand, or needs a second attempt."""

from fractions import Fraction

from core.engine.context import Outcome, StepContext
from core.plugins.declare import check, switch
from core.text.answers import answer_key, final_number, numbers_in, stated_answer
from core.text.numbers import read_numbers, unsigned_numbers, with_english_marks
from core.text.strings import shorten
from core.text.units import unit_of
from tools.maths.expression import format_number
from tools.techniques.english.sums.asides import doubt, open_aside, without
from tools.techniques.english.sums.cues import is_word_problem
from tools.techniques.english.sums.derivations import quantities_in
from tools.techniques.shared.sums.equations import Equation, Worksheet

_EVERYDAY = set(map(Fraction, (*range(13), 24, 30, 52, 60, 100, 365, 1000, "1/2", "1/4")))
"""Numbers that a working may bring in by itself: small counts and units."""
_SHORT_ANSWER = 60
_SOUND, _DOUBTFUL, _UNEVEN, _FAULTY = 0.8, 0.6, 0.4, 0.3
_VOTE = "An attempt gave "
_SET_ASIDE = "set aside for a fresh attempt"

SECOND_OPINION = switch("second_opinion", False)
"""Settle even an airtight working only once another attempt agrees."""


@check
async def check_working(ctx: StepContext) -> Outcome:
    """Settle an airtight working, or an answer that two attempts agree on. Otherwise ask for another."""
    tattoo, name, answer = ctx.tattoo, ctx.name, ctx.tattoo.answer or ""
    locale = ctx.task.locale
    working = [a for a in tattoo.working if a.author != name and not a.kept]
    sheet = Worksheet.for_task(ctx.goal, locale)
    for assertion in working:
        sheet.redo(assertion.text)
    wordy = len(stated_answer(answer) or answer) > _SHORT_ANSWER
    word_problem, number = is_word_problem(ctx.task), final_number(answer, locale)
    if wordy and not sheet.equations and not word_problem:
        return Outcome(tattoo, "Nothing in this answer can be checked or compared by rule.")
    if word_problem and number is None and not sheet.equations:
        # Most often a refusal, which the same prompt would only draw again.
        tattoo = tattoo.retire(working, _SET_ASIDE).replace(critique="Work it out step by step.")
        return Outcome(tattoo, "The reply gives no number. Trying again.", verdict="fail", rank=0)

    vote = _VOTE + shorten(answer_key(answer, locale), _SHORT_ANSWER)
    aside = open_aside(tattoo)
    used = {operand for equation in sheet.equations for operand in equation.operands}
    doubted = aside if aside and used.intersection(map(abs, numbers_in(aside.text, locale))) else None
    # Where the model leaves an aside out by itself, its working is not faulted for that.
    prompt = with_english_marks(without(ctx.goal, aside) if aside and not doubted else ctx.goal, locale)
    rank, reason = _assess(sheet.equations, number, prompt)
    if doubted:
        tattoo, rank = doubt(tattoo, doubted), min(rank, _UNEVEN + 0.05)
        reason = f"The working uses this, which may not matter: {doubted.text}"
    outranked = rank == _UNEVEN and ctx.progress.best_rank > _DOUBTFUL
    agreed = any(assertion.text == vote for assertion in tattoo.assertions)
    if agreed and rank > _FAULTY and not (outranked or doubted):
        return Outcome(tattoo, "Two attempts agree.", verdict="pass", settle=True)
    if rank == _SOUND:
        if _is_airtight(sheet.equations, prompt) and not ctx.switch("second_opinion"):
            return Outcome(tattoo, reason, verdict="pass", settle=True)
        reason = "The working leads to the answer, but no rule can tell whether it is set up rightly."
    # The next attempt sees neither the working nor the vote. The first wins a tie, as it was sampled coolest.
    tattoo = tattoo.retire(working, _SET_ASIDE).add(vote, name, status="retired", kind="attempt")
    return Outcome(tattoo, f"{reason} Trying again.", verdict="fail", rank=rank - ctx.loop / 1000)


def _assess(equations: list[Equation], answer: Fraction | None, prompt: str) -> tuple[float, str]:
    if not equations:
        return _FAULTY + 0.05, "There is no working to check."
    signed = numbers_in(prompt)
    given = set(map(abs, signed))
    forms = {p: {p / 100, 1 + p / 100, 1 - p / 100, 100 - p} for p in _percentages(prompt)}
    fractions = {number.value for number in unsigned_numbers(prompt)} - given
    known = given.union(fractions, _EVERYDAY, *forms.values())
    for equation in equations:
        if strange := [n for n in equation.operands if n not in known]:
            return _FAULTY, f"The working uses {format_number(strange[0])}, which comes from nowhere."
        known |= {abs(equation.claimed)}
    if answer is None or not any(abs(answer - equation.claimed) < 1 for equation in equations):
        return _FAULTY, "The answer is not a result of the working."
    if answer < 0 and all(n >= 0 for n in signed):
        return _FAULTY, "The answer is negative."
    if answer.denominator not in (1, 2, 4, 5, 10, 20, 25, 50, 100) or any(_is_ragged(e) for e in equations):
        return _UNEVEN, "A division does not come out even."
    used = _behind(answer, equations)
    used |= {p for p in forms if used & forms[p]}
    if unused := sorted(n for n in given - used if n.denominator == 1 or not fractions):
        return _DOUBTFUL - len(unused) / 50, f"The answer does not depend on {format_number(unused[0])}."
    return _SOUND, "The working is sound: it uses the task's numbers and no others, and leads to the answer."


def _is_airtight(equations: list[Equation], prompt: str) -> bool:
    """Each number of the task, and each result but the last, is used just once, and no other is."""
    if any(equation.verdict == "unclear" for equation in equations):
        return False
    given = list(map(abs, numbers_in(prompt)))
    if not given or set(quantities_in(prompt)) != set(given):
        return False  # A number in words, such as "twice", would go uncounted.
    sums = list({equation.expression: equation for equation in equations}.values())
    percentages = {p / 100: p for p in _percentages(prompt)}
    used = [percentages.get(n, n) for equation in sums for n in equation.operands]
    return sorted(used) == sorted([*given, *(abs(equation.claimed) for equation in sums[:-1])])


def _percentages(prompt: str) -> set[Fraction]:
    units = ((abs(n.value), unit_of(prompt, n.start, n.end)) for n in read_numbers(prompt))
    return {value for value, unit in units if unit and unit.kind == "percent"}


def _is_ragged(equation: Equation) -> bool:
    return "/" in equation.expression and (equation.value * 100).denominator != 1 and equation.value > 1


def _behind(answer: Fraction, equations: list[Equation]) -> set[Fraction]:
    """The numbers that the answer was worked out from."""
    needed = {min((equation.claimed for equation in equations), key=lambda value: abs(value - answer))}
    for equation in reversed(equations):
        if equation.claimed in needed or -equation.claimed in needed:
            needed |= set(equation.operands)
    return needed
