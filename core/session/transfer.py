"""A session as one JSON document, to carry it to another machine."""

import json
from pathlib import Path
from typing import Any, Literal

from pydantic import ValidationError

from core.basics import limits
from core.basics.errors import InputError
from core.basics.files import read_bytes
from core.basics.frozen import Frozen, explain
from core.engine.context import Resources
from core.engine.follow_ups import setup_before
from core.engine.state import Setup, State, Step
from core.memory.changes import replay
from core.recipes.schema import Recipe
from core.recipes.validation import check_recipe
from core.session.session import Session
from core.store.sessions import Sessions
from core.store.upgrades import Known, upgrade_step
from core.text.strings import storable_json

_LARGEST_FILE = 10 * limits.DOCUMENT_BYTES


class _Export(Frozen):
    format: Literal["gemento-session"]
    version: Literal[2]
    session: str
    title: str
    task_ref: str | None
    setup: Setup
    gold: dict[str, Any] | None
    steps: tuple[Step, ...]
    stop_reason: str | None = None
    """Why it finished, if it has. Only its own plug-ins could work that out again."""


def export_session(session: Session) -> dict[str, Any]:
    return _Export(
        format="gemento-session",
        version=2,
        session=session.id,
        title=session.info.title,
        task_ref=session.info.task_ref,
        setup=session.setup,
        gold=session.store.gold(session.id),
        steps=tuple(session.steps),
        stop_reason=session.info.stop_reason if session.info.status == "finished" else None,
    ).model_dump(mode="json")


def import_session(store: Sessions, resources: Resources, path: Path) -> Session:
    """Store an exported session under a new id. It goes on with this machine's hosts, not the sender's."""
    export = _read(path)
    setup = export.setup.replace(host=None, recipe=export.setup.recipe.without_hosts())
    with store.db.write():
        info = store.create(setup, export.gold, title=export.title, task_ref=export.task_ref)
        for step in export.steps:
            store.append(info.id, setup, _without_hosts(step))
        session = Session.open(store, resources, info.id)
        session.save_status()
        if export.stop_reason and session.next and session.next.fault:
            session.info = store.update(info.id, status="finished", stop_reason=export.stop_reason)
    return session


def _without_hosts(step: Step) -> Step:
    """A follow-up may hold the recipe of the turn before it."""
    follow_up = step.changes.follow_up
    if not (follow_up and follow_up.earlier and follow_up.earlier.recipe):
        return step
    recipe = Recipe.model_validate(follow_up.earlier.recipe).without_hosts().model_dump(mode="json")
    follow_up = follow_up.replace(earlier=follow_up.earlier.replace(recipe=recipe))
    return step.replace(changes=step.changes.replace(follow_up=follow_up))


def _read(path: Path) -> _Export:
    hint = "Make it with `gemento export SESSION --json`."
    try:
        export = _Export.model_validate(_upgraded(storable_json(json.loads(read_bytes(path, _LARGEST_FILE)))))
        check_recipe((setup := export.setup).recipe)
        if [step.number for step in export.steps] != list(range(1, len(export.steps) + 1)):
            raise ValueError("its steps are not numbered from 1")
        for step in reversed(export.steps):
            if step.kind in ("role", "check") and not setup.recipe.has_stage(step.role):
                raise ValueError(f"its recipe has no stage '{step.role}'")
            if (earlier := setup_before(setup, [step])) is not setup:
                check_recipe((setup := earlier).recipe)
        replay(State.start(setup).tattoo, (step.changes for step in export.steps))
    except ValidationError as error:
        raise InputError(
            f"{path} is not a session that this version can read: {explain(error)}.", hint
        ) from error
    except KeyError as error:
        raise InputError(f"{path} is damaged: a step changes the unknown assertion {error}.", hint) from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not an exported session: {error}.", hint) from error
    return export


def _upgraded(export: Any) -> Any:
    if not isinstance(export, dict) or export.get("version") != 1:
        return export
    known: Known = {}
    try:
        for step in export["steps"]:
            known = upgrade_step(step, export["setup"]["recipe"], known)
    except (KeyError, TypeError, AttributeError) as error:
        raise ValueError("its steps are damaged") from error
    return export | {"version": 2}
