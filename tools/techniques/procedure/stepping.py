"""Moving through a procedure: whether readings agree, applying the one that stands, and what comes next."""

from collections import Counter
from collections.abc import Sequence, Sized

from core.basics import limits
from core.basics.errors import RunError
from core.engine.context import Outcome, StepContext
from core.engine.scope import Scope
from core.memory.tattoo import Tattoo
from core.plugins.declare import check, condition, switch
from tools.techniques.procedure import journal, precedents
from tools.techniques.procedure.corrections import applied, with_edits
from tools.techniques.procedure.journal import Event
from tools.techniques.procedure.readings import current
from tools.techniques.procedure.updates import NOTHING, UpdateError, Value, Values, changes, setting
from tools.techniques.shared.story import story_of
from tools.techniques.shared.words import name_words

REUSE = switch("reuse_readings", True)

MOST_EVENTS = limits.TATTOO_ASSERTIONS // 2
_MOST_AGREED = 200
"""Only the latest agreed readings are searched for one to reuse. Resolved doubts always are."""
_FORMS = 2


def _edited(tattoo: Tattoo) -> bool:
    return any(map(journal.is_edited, tattoo.assertions))


def _read_so_far(tattoo: Tattoo) -> int:
    return next((Event.of(one).number for one in journal.latest(tattoo)), 0)


@condition
def events_left(ctx: Scope) -> bool:
    """A procedure has begun, and has a sentence or an edit still to take in."""
    tattoo = ctx.tattoo
    unopened = 0 < _read_so_far(tattoo) < len(story_of(ctx.task).events)
    return unopened or journal.pending(tattoo) is not None or _edited(tattoo)


@condition
def event_unread(ctx: Scope) -> bool:
    """The sentence in hand has no reading yet from a precedent or a person."""
    entry = journal.pending(ctx.tattoo)
    return entry is not None and not Event.of(entry).update and not _edited(ctx.tattoo)


@condition
def forms_differ(ctx: Scope) -> bool:
    return event_unread(ctx) and not _shared(ctx, list(current(ctx).readings.values())[:_FORMS])


@condition
def no_two_agree(ctx: Scope) -> bool:
    return event_unread(ctx) and not _shared(ctx, list(current(ctx).readings.values()))


def _shared(ctx: Scope, readings: list[str]) -> str | None:
    """The first update that has the same result as another. How each is written does not matter."""
    usable = [reading for reading in readings if reading]
    values, undo = journal.values_of(ctx.tattoo), journal.previous(ctx.tattoo).undo
    results = [
        {name_words(name): value for name, value in changes(one, values, undo).items()} for one in usable
    ]
    if not values and _sets_the_scene(current(ctx).sentence, results):
        return NOTHING
    for place, result in enumerate(results):
        for other in results[place + 1 :]:
            if result.keys() == other.keys() and all(
                _same(result[key], other[key], values) for key in result
            ):
                return usable[place]
    return None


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


@check
async def show_doubt(ctx: StepContext) -> Outcome:
    """It changes nothing: it is the place for a breakpoint."""
    event = current(ctx)
    readings = (f"{role}: {update or 'no update'}" for role, update in event.readings.items())
    return Outcome(ctx.tattoo, "\n".join((f"In doubt: {event.number}. {event.sentence}", *readings)))


@check
async def next_event(ctx: StepContext) -> Outcome:
    """Apply the reading that stands, or else a person's edits, and take up the next sentence."""
    tattoo, lines = ctx.tattoo, []
    if _edited(tattoo):
        tattoo = with_edits(tattoo, ctx.task.locale)
        lines.append("Took in the edit, and worked the values out again.")
    elif entry := journal.pending(tattoo):
        event, changed = applied(_decided(ctx), journal.values_of(tattoo), journal.previous(tattoo).undo)
        tattoo = journal.with_values(journal.record(tattoo, entry.id, event), changed)
        lines.append(f"{event.number}, {event.source}: {setting(changed) if changed else 'no change'}")
    return moved_on(ctx, tattoo, lines)


def moved_on(ctx: StepContext, tattoo: Tattoo, lines: list[str]) -> Outcome:
    """With the next sentence in hand. After an edit, the one that was in hand is begun again."""
    events, entry = story_of(ctx.task).events, journal.pending(tattoo)
    if len(events) > MOST_EVENTS:
        raise RunError(
            f"The procedure has {len(events):,} sentences, over the limit of {MOST_EVENTS:,}.", "Split it."
        )
    number = _read_so_far(tattoo) + (entry is None)
    if number > len(events):
        return Outcome(tattoo, "\n".join((*lines, _tally(tattoo))))
    sentence = events[number - 1]
    event = Event(number=number, sentence=sentence, update=_precedent(ctx, tattoo, sentence))
    if entry:
        tattoo = journal.record(tattoo, entry.id, event)
    else:
        tattoo = tattoo.add(event.line, journal.AUTHOR, kind=journal.EVENT, data=event)
    return Outcome(tattoo, "\n".join((*lines, f"Next, {number:,} of {len(events):,}: {sentence}")))


def _precedent(ctx: StepContext, tattoo: Tattoo, sentence: str) -> str:
    usable = journal.kept_events(tattoo, _MOST_AGREED if ctx.switch(REUSE.name) else 0)
    values = journal.values_of(tattoo)
    # Where the state is kept by thing, as in `hat = 'Kim'`, a swap names the values.
    holders = [value.replace(" ", "_") for value in values.values() if isinstance(value, str)]
    found = precedents.reused(sentence, usable, values, ctx.task.locale)
    if not found and holders:
        found = precedents.reused(sentence, usable, holders, ctx.task.locale)
    if not found:
        return ""
    try:
        changes(found[1], values)
    except UpdateError:
        return ""
    return found[1]


def _decided(ctx: StepContext) -> Event:
    event = current(ctx)
    if event.update:
        return event.replace(source="reused")
    if update := _shared(ctx, list(event.readings.values())):
        return event.replace(update=update, source="resolved" if forms_differ(ctx) else "agreed")
    # The role that was asked last had the most to go on. Of the two forms alone, the first stands.
    readings = list(event.readings.values())
    if update := next(filter(None, reversed(readings[_FORMS:])), None):
        return event.replace(update=update, source="resolved")
    return event.replace(update=next(filter(None, readings), NOTHING), source="guessed")


def _tally(tattoo: Tattoo) -> str:
    sources = Counter(Event.of(one).source for one in tattoo.assertions if one.kind == journal.EVENT)
    counts = ", ".join(f"{count:,} {source}" for source, count in sources.most_common())
    return f"Every sentence is read: {counts}." if counts else "There is no sentence to follow."
