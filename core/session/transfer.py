"""A session as one JSON document, to carry it to another machine."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

from pydantic import ValidationError

from core.basics import limits
from core.basics.errors import InputError
from core.basics.files import read_bytes
from core.basics.frozen import Frozen, explain
from core.engine.context import Resources
from core.engine.follow_ups import setup_before
from core.engine.state import RunState, Setup, Step
from core.events.tool_call import ToolCall
from core.memory.changes import replay
from core.recipes.schema import Recipe
from core.recipes.validation import check_recipe
from core.session.ledger import Effect, EffectLedger, EffectState, key_of
from core.session.session import Session
from core.store.sessions import Sessions
from core.store.upgrades import Known, upgrade_step
from core.text.strings import storable_json

_LARGEST_FILE = 10 * limits.DOCUMENT_BYTES
_SETTLED: tuple[EffectState, ...] = ("refused", "started", "made", "unknown")
"""An approval does not travel with a file."""


class _Export(Frozen):
    format: Literal["gemento-session"]
    version: Literal[2, 3]
    session: str
    title: str
    task_ref: str | None
    setup: Setup
    gold: dict[str, Any] | None
    steps: tuple[Step, ...]
    stop_reason: str | None = None
    """Why it finished, if it has. Only its own plug-ins could work that out again."""
    effects: tuple[Effect, ...] = ()
    """The calls that may have changed something, so that none is made again."""


def export_session(session: Session) -> dict[str, Any]:
    return _Export(
        format="gemento-session",
        version=3,
        session=session.id,
        title=session.info.title,
        task_ref=session.info.task_ref,
        setup=session.setup,
        gold=session.store.gold(session.id),
        steps=tuple(session.steps),
        stop_reason=session.info.stop_reason if session.info.status == "finished" else None,
        effects=tuple(_effects(session)),
    ).model_dump(mode="json")


def _effects(session: Session) -> Iterator[Effect]:
    """Of a call that only another fork made, no more than that it was made."""
    shown = {key_of(call) for step in session.steps for call in step.tool_calls}
    for info in session.store.family(session.id):
        own = info.id == session.id
        for effect in EffectLedger(session.store, info.id).own():
            if effect.state in _SETTLED and (own or effect.state != "refused"):
                elsewhere = ToolCall(name=effect.call.name, arguments={}, text="[made in another fork]")
                yield effect.replace(id=None, call=effect.call if own or effect.keys & shown else elsewhere)


def import_session(store: Sessions, resources: Resources, path: Path) -> Session:
    """Store an exported session under a new id. It goes on with this machine's hosts, not the sender's."""
    export = _read(path)
    setup = export.setup.replace(host=None, recipe=_as_a_guest(export.setup.recipe))
    with store.db.write():
        over = {"status": "finished", "stop_reason": export.stop_reason} if export.stop_reason else {}
        info = store.create(setup, export.gold, title=export.title, task_ref=export.task_ref, **over)
        for step in export.steps:
            store.append(info.id, setup, _without_hosts(step))
        for effect in export.effects:
            if effect.state in _SETTLED:
                EffectLedger(store, info.id).save(effect.replace(id=None, session=info.id))
        session = Session.open(store, resources, info.id)
        session.save_status()
    return session


def _as_a_guest(recipe: Recipe) -> Recipe:
    """Without the sender's hosts, and without their leave to use the tools on offer unasked."""
    offered = {name for _, _, owner in recipe.walk() for name in owner.offered}

    def stripped(one: Recipe) -> Recipe:
        stages = {name: stage.replace(host=None) for name, stage in one.stages.items()}
        return one.replace(stages=stages, tools=tuple(name for name in one.tools if name not in offered))

    return recipe.throughout(stripped)


def _without_hosts(step: Step) -> Step:
    """A follow-up or a restart may hold the recipe that came before it."""
    changes, earlier = step.changes, step.changes.earlier
    if not (earlier and earlier.recipe):
        return step
    recipe = _as_a_guest(Recipe.model_validate(earlier.recipe))
    earlier = earlier.replace(recipe=recipe.model_dump(mode="json"))
    follow_up = changes.follow_up and changes.follow_up.replace(earlier=earlier)
    return step.replace(changes=changes.replace(follow_up=follow_up, restart=changes.restart and earlier))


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
        replay(RunState.start(setup).tattoo, (step.changes for step in export.steps))
    except ValidationError as error:
        raise InputError(
            f"{path} is not a session that this version can read: {explain(error)}.", hint
        ) from error
    except KeyError as error:
        raise InputError(
            f"{path} is damaged: a step changes the unknown assertion or state {error}.", hint
        ) from error
    except (IndexError, TypeError, AttributeError) as error:
        raise InputError(f"{path} is not an exported session: its steps are damaged.", hint) from error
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
    except KeyError as error:
        raise ValueError(f"it lacks the field {error}") from error
    return export | {"version": 2}
