"""What the Tattoo holds of a procedure. The events are the record, and the values follow from them."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Annotated, Any, Literal, Self

from pydantic import PlainSerializer, PlainValidator

from core.basics.frozen import Frozen
from core.memory.tattoo import State
from tools.techniques.procedure.precedents import carried
from tools.techniques.procedure.updates import NOTHING, UpdateError, Value, changes, checked, setting

Source = Literal["unread", "agreed", "reused", "resolved", "overturned", "corrected", "guessed"]


def _from_json(value: Any) -> Value:
    match value:
        case str() | Fraction():
            return value
        case int() | float() if not isinstance(value, bool):
            return Fraction(repr(value))
        case [int(numerator), int(denominator)] if denominator:
            return Fraction(numerator, denominator)
    raise ValueError("should be a number, a text, or a fraction such as [1, 3]")


def _as_json(value: Value) -> Any:
    if isinstance(value, str) or value.denominator == 1:
        return value if isinstance(value, str) else int(value)
    return float(value) if Fraction(repr(float(value))) == value else [value.numerator, value.denominator]


class Event(Frozen):
    number: int = 0
    sentence: str = ""
    """Empty where a person set a value after sentence `number`."""
    wording: str = ""
    """Without its names and numbers."""
    readings: dict[str, str] = {}  # noqa: RUF012  Pydantic copies it.
    """Each role's update, in the order of asking. It is empty where the reply was none."""
    reading: str = ""
    """What the roles came to, where they were asked and no guess was needed."""
    update: str = ""
    source: Source = "unread"
    undo: str = NOTHING
    """The update that takes it back."""


class Ledger(State):
    is_procedure: bool | None = None
    locale: str = ""
    values: dict[str, Annotated[Value, PlainValidator(_from_json), PlainSerializer(_as_json)]] = {}  # noqa: RUF012
    current: Event | None = None
    """The sentence being read."""
    events: tuple[Event, ...] = ()

    @property
    def previous(self) -> Event:
        """The sentence that was read last."""
        return next((event for event in reversed(self.events) if event.sentence), Event())

    def correction_for(self, event: Event, among: Sequence[Event]) -> str | None:
        """A person's latest reading of the same wording, as it reads for this sentence."""
        like = (one for one in reversed(among) if one.source == "corrected" and one.wording == event.wording)
        updates = (
            carried(one.update, one.sentence, event.sentence, self.values, self.locale) for one in like
        )
        return next(filter(None, updates), None)

    def applied(self, event: Event) -> Self:
        """With the event carried out, and recorded with the way to take it back."""
        changed = changes(event.update, self.values, self.previous.undo)
        undo = setting({name: self.values.get(name, Fraction(0)) for name in changed})
        return self.replace(
            values=self.values | changed, current=None, events=(*self.events, event.replace(undo=undo))
        )

    def edited(self, before: Self) -> Self:
        """A changed update goes to each sentence in the same words. A changed value holds from now on."""
        if self.current is not None and self.current.number != self.previous.number + 1:
            raise ValueError("current.number: it must be that of the next sentence")
        if gone := [
            name for name in before.values if name not in self.values and self.events == before.events
        ]:
            raise ValueError(f"values.{gone[0]}: a value cannot be removed; change the update that sets it")
        known = {(e.number, e.sentence): e for e in (*before.events, *filter(None, [before.current]))}
        events = []
        for place, event in enumerate((*self.events, *filter(None, [self.current]))):
            old = known.get((event.number, event.sentence), event)
            # An undo of an earlier edit brings the old source back too, and is no correction.
            if event.sentence and event.update != old.update and event.source == old.source:
                field = "current" if event is self.current else f"events[{place}]"
                event = event.replace(update=self._checked(event.update, field), source="corrected")
            events += [event] * (event.source != "unread")
        by_hand = {name: value for name, value in self.values.items() if before.values.get(name) != value}
        if events == list(before.events) and not by_hand:
            return self
        ledger = self.replayed(events)
        if by_hand := {name: value for name, value in by_hand.items() if ledger.values.get(name) != value}:
            update = self._checked(setting(by_hand), "values")
            ledger = ledger.applied(Event(number=ledger.previous.number, update=update, source="corrected"))
        return ledger

    def _checked(self, update: str, field: str) -> str:
        try:
            return checked(update, self.values, NOTHING)
        except UpdateError as error:
            field += ".update" * (field != "values")
            raise ValueError(f"{field}: {error}; write it like `Ana -= 5; Ben += 5`, or `pass`") from error

    def replayed(self, events: list[Event]) -> Self:
        ledger = self.replace(values={}, current=None, events=())
        corrected = [event for event in events if event.source == "corrected" and event.sentence]
        for place, event in enumerate(events):
            if event.source != "corrected" and (like := ledger.correction_for(event, corrected)):
                event = event.replace(update=like, source="reused")
            try:
                ledger = ledger.applied(event)
            except UpdateError as error:
                raise ValueError(
                    f"events[{place}].update: it could no longer be applied, as {error}"
                ) from error
        return ledger
