"""A sentence about known amounts as a school word problem, the form that a small model has seen most."""

import re
from fractions import Fraction
from itertools import count

from core.engine.context import Outcome, StepContext
from core.engine.scope import Scope
from core.plugins.declare import reply_kind
from tools.techniques.procedure.readings import background, named_in, noted, with_reading
from tools.techniques.procedure.state import Event, Ledger
from tools.techniques.shared.words import Words, mentioned, name_words, sentence_words

_SUM = re.compile(r" has ([-+*/(). \d]*[\d)])")
_NUMBER = re.compile(r"[\d.]+")


def stand_ins(ledger: Ledger) -> dict[str, str]:
    """Made-up amounts, each with the name that it stands for. Empty unless all those named hold numbers."""
    event = ledger.current or Event()
    names, words = named_in(ledger, event), sentence_words(event.sentence, ledger.locale)
    if not all(isinstance(ledger.values[name], Fraction) for name in names):
        return {}
    amounts = (amount for amount in map(str, count(510, 220)) if amount not in words)
    return dict(zip(amounts, sorted(names, key=lambda name: _place(name, words)), strict=False))


def _place(name: str, words: Words) -> tuple[int, int]:
    """Of "Ann" and "Ann Marie", found at one place, it is the longer that stands there."""
    return f" {' '.join(words)} ".find(f" {' '.join(name_words(name))} "), -len(name)


def _problem(ledger: Ledger, ctx: Scope) -> dict[str, str]:
    held = ", ".join(f"{name.replace('_', ' ')} has {amount}" for amount, name in stand_ins(ledger).items())
    lines = (background(ledger, ctx), f"Before: {held}.", (ledger.current or Event()).sentence)
    return {"question": "\n".join(filter(None, lines))}


@reply_kind(shows=_problem, unusable=with_reading)
def amounts_after(reply: str, ledger: Ledger, ctx: StepContext) -> Outcome:
    """Such as "Ana has 510 - 5, Ben has 730 + 5". With the names put back, that holds for any amounts."""
    names, parts = stand_ins(ledger), _SUM.split(reply.rpartition("After:")[2])
    sums = [_NUMBER.sub(lambda found: names.get(found[0], found[0]), one) for one in parts[1::2]]
    holders = [max(mentioned(names.values(), name_words(one)), key=len, default="") for one in parts[:-1:2]]
    usable = holders == list(names.values())
    return noted(ledger, ctx, f"{', '.join(names.values())} = {', '.join(sums)}" if usable else reply)
