"""A sentence about known amounts as a school word problem, the form that a small model has seen most."""

import re
from fractions import Fraction
from itertools import count

from core.engine.context import Outcome, StepContext
from core.engine.scope import Scope
from core.plugins.declare import reply_kind
from tools.techniques.procedure.readings import background, named_in, noted, with_reading
from tools.techniques.procedure.state import Event, Ledger
from tools.techniques.shared.words import sentence_words

_SUM = re.compile(r" has ([-+*/(). \d]*[\d)])")
_NUMBER = re.compile(r"[\d.]+")


def stand_ins(ledger: Ledger) -> dict[str, str]:
    """Made-up amounts, each with the name that it stands for. Empty unless all those named hold numbers."""
    event = ledger.current or Event()
    names, words = named_in(ledger, event), sentence_words(event.sentence, ledger.locale)
    if not all(isinstance(ledger.values[name], Fraction) for name in names):
        return {}
    amounts = (amount for amount in map(str, count(510, 220)) if amount not in words)
    return dict(zip(amounts, sorted(names, key=lambda name: _place(name, event.sentence)), strict=False))


def _place(name: str, sentence: str) -> int:
    return sentence.casefold().find(name.replace("_", " ").casefold())


def _problem(ledger: Ledger, ctx: Scope) -> dict[str, str]:
    held = ", ".join(f"{name.replace('_', ' ')} has {amount}" for amount, name in stand_ins(ledger).items())
    lines = (background(ledger, ctx), f"Before: {held}.", (ledger.current or Event()).sentence)
    return {"question": "\n".join(filter(None, lines))}


@reply_kind(shows=_problem, unusable=with_reading)
def amounts_after(reply: str, ledger: Ledger, ctx: StepContext) -> Outcome:
    """Such as "Ana has 510 - 5, Ben has 730 + 5". With the names put back, that holds for any amounts."""
    names, after = stand_ins(ledger), reply.rpartition("After:")[2]
    sums = [_NUMBER.sub(lambda found: names.get(found[0], found[0]), one) for one in _SUM.findall(after)]
    places = [_place(name, after) for name in names.values()]
    usable = -1 not in places and places == sorted(places) and len(sums) == len(names)
    return noted(ledger, ctx, f"{', '.join(names.values())} = {', '.join(sums)}" if usable else reply)
