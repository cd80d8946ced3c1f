"""Common edits of the Tattoo, with no JSON. Each gives the Tattoo to hand to `Session.edit`."""

import re

from core.basics import limits
from core.basics.errors import InputError
from core.memory.changes import replay
from core.memory.tattoo import HUMAN, Assertion, Tattoo
from core.session.session import Session
from core.store.forgetting import forgets
from core.text.strings import storable

_DIGIT = re.compile("[0-9]")


def add(tattoo: Tattoo, text: str) -> Tattoo:
    if len(tattoo.assertions) >= limits.TATTOO_ASSERTIONS:
        raise InputError(f"The Tattoo is at its limit of {limits.TATTOO_ASSERTIONS:,} assertions.")
    return tattoo.add(_claim(text), HUMAN)


def reword(tattoo: Tattoo, assertion: Assertion, text: str) -> Tattoo:
    """New words are a new claim, so what was said for or against the old ones goes."""
    if (text := _claim(text)) == assertion.text:
        return tattoo
    return tattoo.change(assertion.id, text=text, status="open", note="", evidence=())


def toggle_refuted(tattoo: Tattoo, assertion: Assertion) -> Tattoo:
    if assertion.active:
        return tattoo.change(assertion.id, status="refuted", note=f"{HUMAN}: refuted")
    return tattoo.change(assertion.id, status="open", note="")


def toggle_pinned(tattoo: Tattoo, assertion: Assertion) -> Tattoo:
    return tattoo.change(assertion.id, pinned=not assertion.pinned)


def direct(tattoo: Tattoo, directive: str) -> Tattoo:
    """Set the directive, and the person's note of it, which roles never overwrite. Empty clears both."""
    directive = storable(directive)
    notes = {name: text for name, text in (tattoo.notes | {"directive": directive}).items() if text}
    return tattoo.replace(directive=directive, notes=notes)


def falsified(text: str) -> str:
    """A believable wrong version of a claim: its last digit is off, or else it is denied."""
    if digits := list(_DIGIT.finditer(text)):
        last = digits[-1]
        return f"{text[: last.start()]}{int(last[0]) % 9 + 1}{text[last.end() :]}"
    return f"It is not true that: {text}"


def undo(session: Session, at: int) -> Tattoo:
    """The Tattoo before the latest edit that still stands, among the edits that end at step `at`."""
    first = at
    while first and (step := session.steps[first - 1]).kind == "edit":
        if forgets(step) or step.changes.restart:  # Neither can be taken back.
            break
        first -= 1
    versions = [session.state_at(first).tattoo]
    tattoo = versions[0]
    for step in session.steps[first:at]:
        tattoo = replay(tattoo, [step.changes])
        if len(versions) > 1 and _content(tattoo) == _content(versions[-2]):
            versions.pop()  # That step was itself an undo.
        else:
            versions.append(tattoo)
    if len(versions) < 2:
        raise InputError("There is no edit to undo here.", "To take back a role's step, go back and fork.")
    return versions[-2]


def _content(tattoo: Tattoo) -> Tattoo:
    """Without what the engine works out itself when it records an edit."""
    return tattoo.replace(phase="decompose")


def _claim(text: str) -> str:
    if not text.strip():
        raise InputError("An assertion needs some text.")
    return storable(text.strip())
