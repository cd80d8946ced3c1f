"""When a reading may stand for other sentences. One that is wrong must not spread, or stay."""

from collections.abc import Sequence

from tools.techniques.procedure.precedents import carried, likeness
from tools.techniques.procedure.state import Event, Ledger
from tools.techniques.procedure.updates import UpdateError, Value, changes
from tools.techniques.shared.words import is_number, sentence_words

_LEAD = 2
_REUSES_GROW = 3
"""A wording that was read n times is read again after this to the power of n reuses."""
_MOST_EXAMPLES = 2
_LEAST_LIKENESS = 0.3


def precedent(ledger: Ledger, event: Event, *, reuse: bool) -> str:
    """The update that earlier readings give a sentence, or nothing if the model must be asked."""
    like = [one for one in ledger.events if one.wording == event.wording and one.sentence]
    if update := ledger.correction_for(event, like):
        return update
    read = [one for one in like if one.reading]
    if not reuse or len(like) - len(read) >= _REUSES_GROW ** len(read):
        return ""
    return _confirmed(ledger, event, read)


def _confirmed(ledger: Ledger, event: Event, read: Sequence[Event]) -> str:
    camp = _largest_camp(ledger, event, read)
    if len(camp) - (len(read) - len(camp)) < _LEAD:
        return ""
    # Readings of the same figures confirm nothing of others: 7 * 7 may be n * 7 or n * n.
    figures = {_figures(one, ledger) for one, _ in camp}
    return camp[0][1] if len(figures) > 1 or _figures(event, ledger) in figures else ""


def overturned(ledger: Ledger) -> tuple[Ledger, list[int]]:
    """With the latest reading counted, and the sentences redone whose update or guess it tips against."""
    latest = ledger.events[-1]
    like = [one for one in ledger.events if one.wording == latest.wording and one.source != "corrected"]
    read = [one for one in like if one.reading]
    disputed = len(read) > _LEAD and len(_largest_camp(ledger, latest, read)) < len(read)
    redone = {}
    for event in (one for one in like if disputed or one.source == "guessed"):
        camp = _largest_camp(ledger, event, read)
        stands = 2 * len(camp) > len(read) if disputed else _confirmed(ledger, event, read)
        differs = stands and _effect(camp[0][1], ledger) != _effect(event.update, ledger)
        if differs and not ledger.correction_for(event, ledger.events):
            redone[event.number] = event.replace(update=camp[0][1], source="overturned")
    if not redone:
        return ledger, []
    events = [redone.get(one.number, one) if one.sentence else one for one in ledger.events]
    try:
        return ledger.replayed(events), list(redone)
    except ValueError:
        return ledger, []


def examples(ledger: Ledger, event: Event) -> list[Event]:
    """The few corrected sentences whose wording is most like this one's, the likest last.

    The model's own readings are never shown, since it would copy their errors and so confirm them.
    """
    corrected = {one.wording: one for one in ledger.events if one.source == "corrected"}
    alike = [one for one in corrected.values() if likeness(one.wording, event.wording) >= _LEAST_LIKENESS]
    return sorted(alike, key=lambda one: likeness(one.wording, event.wording))[-_MOST_EXAMPLES:]


def _largest_camp(ledger: Ledger, event: Event, read: Sequence[Event]) -> list[tuple[Event, str]]:
    """The most readings that give the sentence the same effect, each with its update there."""
    camps: dict[str, list[tuple[Event, str]]] = {}
    for one in read:
        if update := carried(one.reading, one.sentence, event.sentence, ledger.values, ledger.locale):
            camps.setdefault(repr(_effect(update, ledger)), []).append((one, update))
    return max(camps.values(), key=len, default=[])


def _effect(update: str, ledger: Ledger) -> list[tuple[str, Value]] | None:
    try:
        return sorted(changes(update, ledger.values, "undone = 1").items())
    except UpdateError:
        return None


def _figures(event: Event, ledger: Ledger) -> tuple[str, ...]:
    return tuple(filter(is_number, sentence_words(event.sentence, ledger.locale)))
