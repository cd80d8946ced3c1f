"""Checking claims against their source without a model, as far as that goes."""

import itertools
import re
from fractions import Fraction

from core.engine.blanks import Blank, blank_out, names, numbers
from core.engine.work import Outcome, Work
from core.passages import sentences
from tools.checks.words import content_terms
from tools.retrieval.terms import tokenize

_MOST_NUMBERS = 40


async def check_claims(work: Work) -> Outcome:
    """Refute claims that cannot come from the source, and support those that plainly do."""
    source, tattoo, lines = work.state.setup.task.source, work.tattoo, []
    for claim in [assertion for assertion in tattoo.assertions if assertion.status == "open"]:
        holds, reason = _judge(claim.text, source)
        lines.append(f"{claim.id} {reason}.")
        if holds:
            tattoo = tattoo.change(claim.id, status="supported", note=reason)
        elif holds is False:
            tattoo = tattoo.challenge(claim.id, reason)
    return Outcome(tattoo, "\n".join(lines) or "There are no open claims.")


def _judge(claim: str, source: str) -> tuple[bool | None, str]:
    """True, False, or None where it takes a model."""
    if unknown := [name for name in names(claim) if name.rstrip("s") not in source]:
        return False, f"names {unknown[0]}, and the source does not"
    blank, terms = blank_out(claim, source), content_terms(claim)
    if blank is None:
        known = len(terms & content_terms(source))
        return (
            (False, "is about things that the source never mentions")
            if 2 * known < len(terms)
            else (None, "cannot be checked")
        )
    if blank.numeric and blank.relation == "=" and blank.value not in numbers(source):
        if how := _derivation(Fraction(blank.value), source):
            return True, f"follows from the source: {how} = {blank.value}"
        return False, f"has {blank.value}, which is not in the source and does not follow from it"
    if blank.relation == "=" and _fits_best(blank, source):
        return True, "restates the source"
    return None, "needs a closer look"


def _fits_best(blank: Blank, source: str) -> bool:
    """Whether the claim's other words stand nearer to its own value, in the source, than to any rival."""
    terms, values = content_terms(blank.question), numbers if blank.numeric else names
    named = set(values(f"so {blank.question}"))
    nearness: dict[str, float] = {}
    for sentence in sentences(source):
        for clause in re.split(r", | and ", sentence):
            words = tokenize(clause)
            for value in set(values(f"so {clause}")) - named:
                places = [at for at, word in enumerate(words) if word in tokenize(value)]
                shared = (
                    at for at, word in enumerate(words) if word in terms and places and at not in places
                )
                near = sum(1 / min(abs(at - place) for place in places) for at in shared)
                nearness[value] = max(nearness.get(value, 0), near)
    own = max(
        (nearness.pop(value) for value in list(nearness) if value.rstrip("s") == blank.value.rstrip("s")),
        default=0,
    )
    return own > max(nearness.values(), default=0)


def _derivation(value: Fraction, source: str) -> str:
    """A sum of two of the source's numbers that gives the value, or of three that are only added."""
    given = [Fraction(number) for number in numbers(source)[:_MOST_NUMBERS]]
    for a, b in itertools.permutations(given, 2):
        for sign, result in (
            ("+", a + b),
            ("-", a - b),
            ("×", a * b),
            ("÷", b and a / b),
            ("% of", a * b / 100),
        ):
            if result == value:
                return f"{float(a):g} {sign} {float(b):g}"
    three = (parts for parts in itertools.combinations(given, 3) if sum(parts) == value)
    return " + ".join(f"{float(part):g}" for part in next(three, ()))
