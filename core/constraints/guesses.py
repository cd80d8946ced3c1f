"""Rules that are picked out of a prompt. Each is a guess: it may ask for one more try, and no more."""

import re
from collections.abc import Sequence

from core.constraints.infer import infer_rules
from core.constraints.rule import Rule
from core.text.answers import stated_answer
from core.text.terms import tokenize

_POINTS_AT_MATERIAL = re.compile(
    r"(?i)\b(?:this|these|following|below)\b(?![^:\n]*\b(?:rule|instruction|constraint|format|word|phrase|key))"
    r"[^:\n]{0,120}[:\n]"
)


def guess_rules(*texts: str) -> tuple[Rule, ...]:
    """The rules that the texts seem to state, up to where each begins to quote material."""
    own = (text[: found.end()] if (found := _POINTS_AT_MATERIAL.search(text)) else text for text in texts)
    return tuple(rule.replace(guessed=True) for rule in infer_rules("\n".join(own)))


def are_guessed(rules: Sequence[Rule]) -> bool:
    return any(rule.guessed for rule in rules)


def is_reworking(first: str, second: str, rules: Sequence[Rule]) -> bool:
    """Whether a second reply may be the first in another form, and not the answer to something else."""
    said, again = tokenize(first), set(tokenize(second))
    if own := again - set(tokenize(" ".join(rule.describe() for rule in rules))):
        return not own.isdisjoint(said)
    # It is only one of a rule's options, so the first must have opened or closed with that.
    return bool(again) and again <= {*said[:1], *tokenize(stated_answer(first) or "")}
