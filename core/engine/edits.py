"""A person's edit of the Tattoo: reading it from JSON, and recording it as a step."""

import json
from collections import Counter
from itertools import count
from typing import Any, get_args

from pydantic import ValidationError

from core.basics import limits
from core.basics.errors import InputError
from core.basics.frozen import explain
from core.engine.flows import flow_of
from core.engine.progress import phase_of
from core.engine.state import RunState
from core.memory.changes import Changes, diff
from core.memory.memo import free_ids
from core.memory.tattoo import HUMAN, Assertion, Guidance, Tattoo
from core.plugins.registry import Registry
from core.recipes.validation import states_of
from core.text.strings import shorten, storable_json, suggest


def typed_object(text: str, name: str, hint: str = "") -> dict[str, Any]:
    """The JSON object that a person has typed."""
    try:
        data = storable_json(json.loads(text))
    except json.JSONDecodeError as error:
        raise InputError(
            f"Not valid JSON at line {error.lineno}, column {error.colno}: {error.msg}."
        ) from error
    except (RecursionError, ValueError) as error:
        raise InputError(f"{name} must not be nested so deeply, or hold so long a number.") from error
    if not isinstance(data, dict):
        raise InputError(f"{name} must be a JSON object.", hint)
    return data


def parse_tattoo(text: str, current: Tattoo) -> Tattoo:
    """Read an edited Tattoo. A field left out keeps its value, and a new assertion needs only `text`."""
    if len(text) > limits.TATTOO_BYTES:
        raise InputError(f"The Tattoo is larger than the limit of {limits.TATTOO_BYTES:,} bytes.")
    data = typed_object(text, "The Tattoo", "Start from `tattoo` in `gemento show --json`.")
    if isinstance(data.get("tattoo"), dict):  # All of what `show --json` printed.
        data = data["tattoo"]
    if isinstance(data.get("assertions"), list):
        data["assertions"] = _complete(data["assertions"], current)
    if isinstance(data.get("memory"), list):
        data["memory"] = _numbered(data["memory"], current)
    if isinstance(data.get("state"), dict):
        data["state"] = current.state | data["state"]
    if type(data.get("answer")) in (int, float):
        data["answer"] = str(data["answer"])
    try:
        tattoo = Tattoo.model_validate(dict(current) | data)
    except ValidationError as error:
        raise InputError(f"Invalid Tattoo: {explain(error)}.") from error
    for field in ("assertions", "memory"):
        counts = Counter(entry.id for entry in getattr(tattoo, field))
        if repeated := [key for key, count in counts.items() if count > 1]:
            raise InputError(
                f"Invalid Tattoo: {field}: the id '{repeated[0]}' is used twice.", "Leave a new id out."
            )
    return tattoo


def with_checked_state(tattoo: Tattoo, state: RunState, registry: Registry) -> Tattoo:
    """An edited Tattoo, with each changed state as its technique takes it. A bad one is refused."""
    kinds = states_of(state.setup.recipe, registry)
    for name, data in tattoo.state.items():
        if data == state.tattoo.state.get(name):
            continue
        if name not in kinds:
            raise InputError(
                f"Invalid Tattoo: state.{name}: the recipe has no such state.", suggest(name, kinds)
            )
        try:
            tattoo = tattoo.keep(kinds[name].model_validate(data).edited(kinds[name].of(state.tattoo)))
        except ValueError as error:
            problem = explain(error) if isinstance(error, ValidationError) else str(error)
            raise InputError(f"Invalid Tattoo: state.{name}.{problem}.") from error
    return tattoo


def edit(state: RunState, tattoo: Tattoo) -> RunState:
    """Record an edit as a step. One that changes nothing gives the state back."""
    tattoo = _credit(state.tattoo, tattoo)
    if not diff(state.tattoo, tattoo):
        return state
    progress = state.progress
    if tattoo.replace(memory=state.tattoo.memory) != state.tattoo:  # Tending the memory reopens nothing.
        progress = flow_of(state.setup.recipe).reopened(progress, state.tattoo, tattoo)
    tattoo = tattoo.replace(phase=phase_of(tattoo, progress))
    changes = diff(state.tattoo, tattoo)
    return RunState(state.setup, tattoo, state.edit_step(tattoo, changes, describe(changes), progress))


def describe(changes: Changes) -> str:
    """Changes as a few short lines."""
    lines = [f"added {a.id}: {shorten(a.text, 200)}" for a in changes.added]
    for key, values in changes.changed.items():
        lines.append(
            f"changed {key}: " + ", ".join(f"{name} = {shorten(str(v), 200)}" for name, v in values.items())
        )
    lines += [f"removed {key}" for key in changes.removed]
    lines += [f"memory {m.id}, {m.status}: {shorten(m.text, 200)}".rstrip(": ") for m in changes.memos]
    for path, value in changes.state:
        place = "".join(f"[{key}:]" if isinstance(key, int) else f".{key}" for key in path)
        lines.append(f"set state{place}: {shorten(json.dumps(value, ensure_ascii=False), 200)}")
    for name, value in changes.fields.items():
        if name != "notes":
            lines.append(
                "rewrote the memory" if name == "memory" else f"set {name}: {shorten(str(value), 200)}"
            )
    return "\n".join(lines) or ("reordered the assertions" if changes.order else "changed the notes")


def _complete(assertions: list[Any], current: Tattoo) -> list[Any]:
    """Give each new assertion an id, and each known one the fields that were left out."""
    known = {assertion.id: dict(assertion) for assertion in current.assertions}
    taken = {*known, *(str(a.get("id")) for a in assertions if isinstance(a, dict))}
    free = (key for number in count(len(known) + 1) if (key := f"a{number}") not in taken)
    completed = []
    for given in assertions:
        if isinstance(given, dict) and given.get("id") in (None, ""):
            given = given | {"id": next(free)}
        elif isinstance(given, dict) and "text" in given:
            given = known.get(str(given["id"]), {}) | given
        completed.append(given)
    return completed


def _numbered(memos: list[Any], current: Tattoo) -> list[Any]:
    """Give each new memo an id."""
    given = {str(memo.get("id")) for memo in memos if isinstance(memo, dict)}
    free = (key for key in free_ids(current.memory) if key not in given)
    return [m | {"id": next(free)} if isinstance(m, dict) and not m.get("id") else m for m in memos]


def _credit(before: Tattoo, after: Tattoo) -> Tattoo:
    """Mark what the person wrote as theirs, so that it reaches every later role."""
    known = {assertion.id: assertion for assertion in before.assertions}

    def credited(assertion: Assertion) -> Assertion:
        # An author that the edit itself sets stands, so that an undo can give the words back.
        old = known.get(assertion.id)
        reworded = old and old.text != assertion.text and old.author == assertion.author
        return assertion.replace(author=HUMAN) if reworded else assertion

    notes = dict(after.notes)
    if notes == before.notes:
        notes |= {
            name: getattr(after, name)
            for name in get_args(Guidance)
            if getattr(after, name) != getattr(before, name)
        }
    return after.replace(
        assertions=tuple(map(credited, after.assertions)),
        notes={name: text for name, text in notes.items() if text},
    )
