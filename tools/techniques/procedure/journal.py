"""What the Tattoo holds of a procedure: an assertion for each value, and one for each sentence read."""

from fractions import Fraction
from typing import Literal

from core.memory.tattoo import HUMAN, Assertion, AssertionData, Tattoo
from tools.techniques.procedure.updates import NOTHING, Value, Values, setting

VALUE, EVENT = "value", "event"
ARROW = "=>"
AUTHOR = "procedure"

Source = Literal["unread", "agreed", "reused", "resolved", "corrected", "guessed"]
_KEPT: tuple[Source, ...] = ("agreed", "resolved", "corrected")


class Held(AssertionData):
    name: str = ""
    number: Fraction | None = None
    text: str = ""

    @property
    def value(self) -> Value:
        return self.text if self.number is None else self.number


class Event(AssertionData):
    number: int = 0
    sentence: str = ""
    """Empty where a person set a value after sentence `number`."""
    readings: dict[str, str] = {}  # noqa: RUF012  Pydantic copies it.
    """Each role's update, in the order of asking. It is empty where the reply was none."""
    update: str = ""
    source: Source = "unread"
    undo: str = NOTHING
    """The update that takes it back."""

    @property
    def line(self) -> str:
        return f"{self.number}. {self.sentence or '(set by hand)'} {ARROW} {self.update or '?'}"


def values_of(tattoo: Tattoo) -> dict[str, Value]:
    held = (Held.of(one) for one in tattoo.assertions if one.kind == VALUE)
    return {one.name: one.value for one in held if one.name}


def with_values(tattoo: Tattoo, changed: Values) -> Tattoo:
    ids = {Held.of(one).name: one.id for one in tattoo.assertions if one.kind == VALUE}
    for name, value in changed.items():
        held = Held(name=name, text=value) if isinstance(value, str) else Held(name=name, number=value)
        text = setting({name: value})
        if name in ids:
            tattoo = tattoo.change(
                ids[name], text=text, data=held.stored(), author=AUTHOR, status="supported"
            )
        else:
            tattoo = tattoo.add(text, AUTHOR, kind=VALUE, data=held, status="supported")
    return tattoo


def latest(tattoo: Tattoo, count: int = 1) -> list[Assertion]:
    """The entries of the last sentences, newest first. The first is the one being read, if any is."""
    found: list[Assertion] = []
    for assertion in reversed(tattoo.assertions):
        if assertion.kind == EVENT and assertion.data.get("sentence"):
            found.append(assertion)
            if len(found) == count:
                break
    return found


def pending(tattoo: Tattoo) -> Assertion | None:
    return next((one for one in latest(tattoo) if Event.of(one).source == "unread"), None)


def previous(tattoo: Tattoo) -> Event:
    """The sentence before the one being read."""
    return next(map(Event.of, latest(tattoo, 2)[1:]), Event())


def kept_events(tattoo: Tattoo, agreed: int = 0) -> list[Event]:
    """What later sentences may learn from: each resolved doubt, and the latest `agreed` others."""
    kept = [one for one in tattoo.recent if one.kind == EVENT and one.status == "supported"]
    others = [one for one in kept if one.data.get("source") == "agreed"][-agreed:] if agreed else []
    return [Event.of(one) for one in (*others, *(one for one in kept if one.data.get("source") != "agreed"))]


def record(tattoo: Tattoo, assertion_id: str, event: Event) -> Tattoo:
    status = "open" if event.source == "unread" else "supported" if event.source in _KEPT else "retired"
    return tattoo.change(
        assertion_id, text=event.line, data=event.stored(), author=AUTHOR, status=status, note=event.source
    )


def is_edited(assertion: Assertion) -> bool:
    """A person has reworded or refuted it, and the run has yet to take that in."""
    return assertion.kind in (VALUE, EVENT) and (assertion.author == HUMAN or assertion.status == "refuted")
