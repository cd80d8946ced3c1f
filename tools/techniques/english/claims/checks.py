"""Checking claims against their source: by rule, then by a model's blind answers, and last by its ratings."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

from core.engine.context import Outcome, StepContext
from core.memory.tattoo import Assertion, AssertionData, Tattoo
from core.plugins.declare import check
from core.text.measure import folded
from core.text.names import names_in
from core.text.numbers import with_english_marks
from core.text.sentences import is_negated, sentences
from core.text.units import units_in
from tools.retrieval.words import content_terms
from tools.techniques.english.claims.questions import CUT, Asked, Leaning, is_only_rated
from tools.techniques.english.rating import log_odds, rating_of
from tools.techniques.english.sums.derivations import derivation, quantities_in
from tools.techniques.shared.blanks import Blank, blank_out, numbers, source_of
from tools.techniques.shared.rivals import (
    blank_in,
    is_displaced,
    lead_of,
    mentions,
    nearness,
    other_values,
    rival_readings,
)

_ONLY_ONE = re.compile(
    r"(?i)\b(?:at most|exactly|only|which) one\b|\bwhich (?:claim|assertion|statement) is\b"
)
_GUESSING = re.compile(r"(?i)\b(?:based on|it seems|likely|probably|may be|might be)\b")
_MARGIN = 0.45
"""In log-odds: by how much a rival must be rated above a claim. Ratings of a small model are this noisy."""
_WORDING = 0.55
"""In log-odds: what it is worth to a claim that the source's wording favours it."""
_SURE = 0.95
_SHORT_ANSWER = 6


class _Rival(AssertionData):
    rival_of: str = ""
    """The claim of which it is another reading."""


@dataclass(frozen=True)
class _Finding:
    claim: Assertion
    doubt: float
    """Above 0, the claim is wrong."""
    reason: str
    leaning: Leaning | None = None
    """If there is one, the claim stays open."""


@check
async def check_claims(ctx: StepContext) -> Outcome:
    """Settle the claims that a rule can."""
    tattoo, lines = _settle(ctx, _by_rule)
    lines += [f"{claim.id} needs a closer look." for claim in _undecided(tattoo)]
    return Outcome(tattoo, "\n".join(lines) or "There are no open claims.")


@check
async def compare_lookups(ctx: StepContext) -> Outcome:
    """Settle the claims that a blind answer can. Put rival readings beside the rest, for a Critic to rate."""
    source = source_of(ctx.task)
    tattoo, lines = _settle(ctx, _by_lookup)
    for claim in _readable(ctx, tattoo):
        blank = blank_in(claim.text, source)
        plain = not is_only_rated(claim)
        for text in rival_readings(blank, source) if blank and blank.relation == "=" and plain else ():
            reading = with_english_marks(text, ctx.task.locale)
            tattoo = tattoo.add(reading, ctx.name, kind="rival", data=_Rival(rival_of=claim.id))
        lines.append(f"{claim.id} is still in doubt.")
    return Outcome(tattoo, "\n".join(lines) or "There are no open claims.")


@check
async def weigh_claims(ctx: StepContext) -> Outcome:
    """Refute a rated claim that a rival reading beats, or that has none and was rated false."""
    source, tattoo = source_of(ctx.task), ctx.tattoo
    rated = _readable(ctx, tattoo)
    rivals = [assertion for assertion in rated if assertion.kind == "rival"]
    findings = [
        _by_rating(claim, [rival for rival in rivals if _Rival.of(rival).rival_of == claim.id], source)
        for claim in rated
        if claim not in rivals
    ]
    tattoo, lines = _conclude(ctx, tattoo.retire(rivals, "it was only for comparison"), findings)
    return Outcome(tattoo, "\n".join(lines) or "There are no open claims.")


def _undecided(tattoo: Tattoo) -> list[Assertion]:
    return [assertion for assertion in tattoo.assertions if assertion.status == "open"]


def _readable(ctx: StepContext, tattoo: Tattoo) -> list[Assertion]:
    """Copies of the undecided claims, with their numbers written as in `source_of`."""
    claims, locale = [], ctx.task.locale
    for claim in _undecided(tattoo):
        answer = Asked(blind_answer=with_english_marks(Asked.of(claim).blind_answer, locale))
        text = with_english_marks(claim.text, locale)
        claims.append(claim.replace(text=text, data=claim.data | answer.stored()))
    return claims


def _settle(
    ctx: StepContext, examine: Callable[[Assertion, str], _Finding | None]
) -> tuple[Tattoo, list[str]]:
    source = source_of(ctx.task)
    findings = [finding for claim in _readable(ctx, ctx.tattoo) if (finding := examine(claim, source))]
    tattoo = ctx.tattoo
    for finding in findings:
        tattoo = tattoo.annotate(finding.claim.id, finding.leaning) if finding.leaning else tattoo
    findings = [finding for finding in findings if not finding.leaning]
    tattoo, lines = _conclude(ctx, tattoo, findings)
    if _wants_one(ctx) and any(finding.doubt > 0 for finding in findings):
        tattoo = tattoo.retire(_undecided(tattoo), "only one claim can be wrong")
    return tattoo, lines


def _wants_one(ctx: StepContext) -> bool:
    return bool(_ONLY_ONE.search(ctx.task.prompt))


def _conclude(ctx: StepContext, tattoo: Tattoo, findings: list[_Finding]) -> tuple[Tattoo, list[str]]:
    worst, lines = max(findings, key=lambda finding: finding.doubt, default=None), []
    for finding in findings:
        key = finding.claim.id
        lines.append(f"{key} {finding.reason}.")
        if finding.doubt <= 0:
            tattoo = tattoo.change(key, status="supported", note=finding.reason)
        elif finding is worst or not _wants_one(ctx):
            tattoo = tattoo.challenge(key, finding.reason)
        else:
            tattoo = tattoo.retire([finding.claim], f"{finding.reason}, but another claim is more doubtful")
    return tattoo, lines


def _by_rule(claim: Assertion, source: str) -> _Finding | None:
    """None where it takes a model."""
    if folded(claim.text).rstrip(".") in (folded(sentence).rstrip(".") for sentence in sentences(source)):
        return _Finding(claim, 0, "is a sentence of the source")
    if is_negated(claim.text):  # "It was not Otto" is true of a name that the source lacks.
        return None
    known = content_terms(source)
    if unknown := [name for name in names_in(claim.text) if not content_terms(name) <= known]:
        return _Finding(claim, 2, "has a strange name", Leaning(stranger=unknown[0]))
    if (blank := blank_in(claim.text, source)) is None:
        return None
    if is_displaced(blank, source):
        return _Finding(claim, 1, f"says {blank.value}, and the source says otherwise")
    if blank.relation != "=":
        return _by_comparison(claim, blank, source)
    given, how = quantities_in(source), ""
    for number in (number for number in numbers(claim.text) if Fraction(number) not in given):
        if not (how := derivation(Fraction(number), claim.text, source)):
            reason = f"has {number}, which is not in the source and does not seem to follow from it"
            return _Finding(claim, 1, reason, Leaning(missing=reason) if number == blank.value else None)
        how += f" = {number}"
    if how:
        if _only_counts(claim.text, known) and " - " not in how and not is_negated(source):
            return _Finding(claim, 0, f"follows from the source: {how}")
        return _fitting(claim)
    lead = lead_of(blank, source)
    if (lead > 0 if blank.numeric else lead == math.inf) and not _is_foreign(claim.text, known):
        return _fitting(claim)
    return None


def _fitting(claim: Assertion) -> _Finding:
    return _Finding(claim, 0, "has a value that fits", Leaning(value_fits=True))


def _only_counts(claim: str, known: set[str]) -> bool:
    """Whether it says no more than how many of something a thing of the source has."""
    others = content_terms(re.sub(r"\d[\d,./]*(?: \w+)?(?: in (?:all|total))?", "", claim))
    return len(others) <= 1 and others <= known


def _by_comparison(claim: Assertion, blank: Blank, source: str) -> _Finding | None:
    near = nearness(blank, source)
    nearest = max(near.values(), default=0)
    meant = [value for value in near if near[value] == nearest]
    sides = {Fraction(value) >= Fraction(blank.value) for value in meant if value != blank.value}
    if len(sides) != 1:
        return None
    if sides.pop() == (blank.relation == ">"):
        return _fitting(claim)
    # "Over 2 km" and "500 m" cannot be compared as they stand.
    converts = units_in(claim.text) and len(set(units_in(f"{claim.text} {source}"))) > 1
    return None if converts else _Finding(claim, 0.5, f"clashes with the source's {meant[0]}")


def _by_lookup(claim: Assertion, source: str) -> _Finding | None:
    """None unless the blind answer is a straight one. A model that is lost retells the source instead."""
    question, answer = (exchange := Asked.of(claim)).question.removesuffix("?"), exchange.blind_answer
    blank, answer = blank_out(claim.text, source), re.sub(r"\b(Dr|Mrs?|Ms)\.", r"\1", answer)
    if missing := Leaning.of(claim).missing:
        return _fitting(claim) if blank and mentions(answer, blank.value) else _Finding(claim, 1, missing)
    if not (blank and answer) or mentions(question, blank.value):
        return None
    opening, asked = sentences(answer)[0], content_terms(question)
    others = [v for v in other_values(blank, source) if mentions(opening, v) and not mentions(question, v)]
    if 2 * len(asked & content_terms(opening)) < len(asked) and len(opening.split()) > _SHORT_ANSWER:
        return None
    # A sum that was cut off may yet have come to the claim's number.
    unsure = _GUESSING.search(opening) or (answer if blank.numeric else opening).endswith(CUT)
    if others and not (unsure or mentions(answer, blank.value)) and lead_of(blank, source) <= 0:
        return _Finding(claim, 1, f'clashes with the blind answer "{opening.rstrip(".")}"')
    # Asked about what the source never says, a model answers with whatever name it has.
    if mentions(opening, blank.value) and not others and not _is_foreign(claim.text, content_terms(source)):
        # "It rose by 20" has the number of "It fell by 20".
        echoed = content_terms(claim.text) <= content_terms(opening) and not is_negated(opening)
        return _Finding(claim, 0, "agrees with the blind answer") if echoed else _fitting(claim)
    return None


def _by_rating(claim: Assertion, rivals: list[Assertion], source: str) -> _Finding:
    own, blank = _log_odds(claim), blank_in(claim.text, source)
    leaning = Leaning.of(claim)
    if leaning.value_fits:  # A small model leans to No whatever it is asked, so only a firm No counts.
        denied = own <= -log_odds(_SURE)
        return _Finding(claim, 0.3 * denied, "was rated false" if denied else "has a value that fits")
    if (rating_of(claim) or 0) >= _SURE:
        return _Finding(claim, 0, "was rated true")
    if leaning.stranger:
        return _Finding(claim, 2, f"names {leaning.stranger}, and the source does not")
    if leaning.missing:
        return _Finding(claim, 1, leaning.missing)
    if _is_foreign(claim.text, content_terms(source)) and (own < 0 or not (blank and blank.numeric)):
        return _Finding(claim, 0.2, "is about things that the source never mentions")
    if not (blank and rivals):
        return _Finding(claim, -own, f"was rated {'false' if own < 0 else 'true'}")
    best = max(rivals, key=_log_odds)
    reworded = not content_terms(claim.text) <= content_terms(source)
    if reworded and max(own, _log_odds(best)) <= -log_odds(_SURE):
        return _Finding(claim, 0.1, "was rated false, whatever stands in its blank")
    doubt = _log_odds(best) - own - _MARGIN - _WORDING * (lead_of(blank, source) > 0)
    rival = best.text.rstrip(".")
    return _Finding(claim, doubt, f'loses to "{rival}"' if doubt > 0 else "holds against its rivals")


def _is_foreign(claim: str, known: set[str]) -> bool:
    """Whether most of its words, names apart, are new. A paraphrase keeps more of them, or has fewer."""
    terms = content_terms(claim) - content_terms(" ".join(names_in(claim)))
    new = terms - known
    return len(new) >= 2 + bool(names_in(claim)) and len(new) > len(terms) / 2


def _log_odds(assertion: Assertion) -> float:
    return 0 if (rating := rating_of(assertion)) is None else log_odds(rating)
