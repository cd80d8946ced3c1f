"""Whether two readings of a sentence come to the same, and which reading stands."""

from collections.abc import Sequence, Sized

from tools.techniques.procedure.state import Event, Ledger
from tools.techniques.procedure.updates import NOTHING, Value, Values, changes
from tools.techniques.shared.words import name_words

FORMS = ("coder", "clerk", "reckoner")


def shared(ledger: Ledger, event: Event, *, forms_only: bool = False) -> str | None:
    """The first update that has the same result as another. How each is written does not matter."""
    usable = [one for role, one in event.readings.items() if one and (role in FORMS or not forms_only)]
    values, undo = ledger.values, ledger.previous.undo
    results = [{name_words(n): value for n, value in changes(one, values, undo).items()} for one in usable]
    if not values and _sets_the_scene(event.sentence, results):
        return NOTHING
    for place, result in enumerate(results):
        for other in results[place + 1 :]:
            if result.keys() == other.keys() and all(_same(result[k], other[k], values) for k in result):
                return usable[place]
    return None


def decided(ledger: Ledger, event: Event) -> Event:
    if event.update:
        return event.replace(source="reused")
    if update := shared(ledger, event):
        source = "agreed" if shared(ledger, event, forms_only=True) else "resolved"
        return event.replace(update=update, reading=update, source=source)
    # The role that was asked last had the most to go on. Of the two forms alone, the first stands.
    if later := [one for role, one in event.readings.items() if one and role not in FORMS]:
        return event.replace(update=later[-1], reading=later[-1], source="resolved")
    return event.replace(update=next(filter(None, event.readings.values()), NOTHING), source="guessed")


def _sets_the_scene(sentence: str, results: Sequence[Sized]) -> bool:
    """Asked for code, a model invents a variable for an opening remark that changes nothing."""
    counts = set(map(len, results))
    return 0 in counts and max(counts) <= 1 and not any(map(str.isdecimal, sentence))


def _same(one: Value, other: Value, values: Values) -> bool:
    """A new text may be put shortly or at length: "red", or "a red ball"."""
    if not (isinstance(one, str) and isinstance(other, str)) or {one, other} <= set(values.values()):
        return one == other
    fewer, more = sorted((set(name_words(one)), set(name_words(other))), key=len)
    return fewer == more or (bool(fewer) and fewer <= more)
