"""Taking in a person's edits. The journal is the record, so the values are worked out from it again."""

from fractions import Fraction

from core.basics.errors import RunError
from core.memory.tattoo import Assertion, Tattoo
from tools.techniques.procedure import journal, precedents
from tools.techniques.procedure.journal import ARROW, AUTHOR, EVENT, VALUE, Event, Held
from tools.techniques.procedure.updates import NOTHING, UpdateError, Value, Values, changes, checked, setting


def applied(event: Event, values: Values, undo: str) -> tuple[Event, dict[str, Value]]:
    """The event with the way to take it back, and the values that it changes."""
    changed = changes(event.update, values, undo)
    return event.replace(undo=setting({name: values.get(name, Fraction(0)) for name in changed})), changed


def with_edits(tattoo: Tattoo, locale: str) -> Tattoo:
    """A corrected reading also replaces that of every earlier sentence in the same words."""
    tattoo = _journal_set_values(tattoo)
    entries = sorted(
        (one for one in tattoo.assertions if one.kind == EVENT), key=lambda a: Event.of(a).number
    )
    names = journal.values_of(tattoo)
    corrected = {one.id: _correction(one, names) for one in entries if journal.is_edited(one)}
    values: dict[str, Value] = {}
    undo = NOTHING
    for entry in entries:
        event = corrected.get(entry.id) or Event.of(entry)
        if event.source == "unread":
            continue
        if event.source != "corrected" and (
            found := precedents.reused(event.sentence, list(corrected.values()), values, locale)
        ):
            event = event.replace(update=found[1], source="reused")
        try:
            event, changed = applied(event, values, undo)
        except UpdateError as error:
            raise _refusal(entry, error) from error
        values |= changed
        undo = event.undo if event.sentence else undo
        if entry.id in corrected or event != Event.of(entry):
            tattoo = journal.record(tattoo, entry.id, event)
    left = tuple(one for one in tattoo.assertions if one.kind != VALUE or Held.of(one).name in values)
    return journal.with_values(tattoo.replace(assertions=left), values)


def _journal_set_values(tattoo: Tattoo) -> Tattoo:
    """A value that was set by hand becomes an entry, so that it outlasts later corrections."""
    done = [event for event in map(Event.of, journal.latest(tattoo, 2)) if event.source != "unread"]
    for held in [one for one in tattoo.assertions if one.kind == VALUE and journal.is_edited(one)]:
        event = _correction(held, journal.values_of(tattoo)).replace(number=done[0].number if done else 0)
        tattoo = tattoo.add(event.line, AUTHOR, kind=EVENT, data=event, status="retired")
    return tattoo


def _correction(edited: Assertion, values: Values) -> Event:
    text = NOTHING if edited.status == "refuted" else edited.text.rpartition(ARROW)[2]
    try:
        update = checked(text, values, NOTHING)
    except UpdateError as error:
        raise _refusal(edited, error) from error
    event = Event.of(edited) if edited.kind == EVENT else Event()
    return event.replace(update=update, source="corrected")


def _refusal(entry: Assertion, error: UpdateError) -> RunError:
    return RunError(
        f"The update in {entry.id} cannot be applied, as {error}.",
        f"Edit it to end like `{ARROW} Ana -= 5; Ben += 5` or `{ARROW} pass`, and resume.",
    )
