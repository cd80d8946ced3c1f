"""A session, as the API shows it."""

import json
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, Self

from core.basics.errors import InputError
from core.basics.limits import LARGEST_SEED
from core.engine import state
from core.engine.edits import parse_tattoo
from core.engine.scope import Scope
from core.memory.tattoo import Tattoo
from core.recipes.validation import check_names
from core.session import Session
from gemento_tui.api.arguments import require_text
from gemento_tui.api.loop import LoopThread
from gemento_tui.api.memory import Memory
from gemento_tui.wiring.workbench import Workbench
from gemento_tui.wording.session_text import pending_json, show_json

Settings = Mapping[str, object]


@dataclass(frozen=True)
class Step:
    number: int
    role: str
    loop: int
    summary: str
    answer: str | None


@dataclass(frozen=True)
class Score:
    value: float
    reason: str


class Run:
    """A stored session. Get one from `Lab.start`, `Lab.open` or `Run.fork`."""

    def __init__(self, loop: LoopThread, bench: Workbench, session: Session) -> None:
        self._loop, self._bench, self._session = loop, bench, session

    def __repr__(self) -> str:
        return f"<Run {self.id}: {self.status} after step {self._session.info.steps}, answer {self.answer!r}>"

    @property
    def id(self) -> str:
        return self._session.id

    @property
    def status(self) -> Literal["paused", "finished", "failed"]:
        return self._session.info.status

    @property
    def answer(self) -> str | None:
        """The settled answer, or else the best candidate so far."""
        return self._session.info.answer

    @property
    def value(self) -> Any:
        """The answer as the recipe asks for it: a pydantic model, JSON data, a label or text.

        None unless the run has finished with an answer that passes the recipe's checks.
        """
        state, registry = self._session.state, self._bench.registry
        if self.status != "finished" or state.progress.refused_by:
            return None
        if state.setup.recipe.answer.model:
            check_names(state.setup.recipe, registry)
        return Scope(replace(state, tattoo=state.tattoo.replace(answer=self.answer)), registry, 0, None).value

    @property
    def error(self) -> str | None:
        """Why the status is `failed`."""
        return self._session.info.error

    @property
    def steps(self) -> list[Step]:
        return [_public(step) for step in self._session.steps]

    @property
    def pending(self) -> dict[str, Any] | None:
        """The call that the run is paused at: its `name` and `arguments`, and `why` it waits."""
        return pending_json(self._session)

    def approve(self, arguments: Mapping[str, object] | None = None) -> Self:
        """Make the pending call, with other arguments if they are given, and go on."""
        given = None if arguments is None else json.loads(_as_json(dict(arguments), "An argument"))
        self._loop.call(lambda: self._session.approve(given))
        return self.run()

    def refuse(self, why: str = "") -> Self:
        """Go on without the pending call. The model is told why."""
        require_text(why=why)
        self._loop.call(lambda: self._session.refuse(why))
        return self.run()

    def confirm(self) -> Self:
        """The pending call, whose outcome was unknown, did happen. Go on."""
        self._loop.call(self._session.confirm)
        return self.run()

    def tattoo(self, at: int | None = None) -> dict[str, Any]:
        """A copy of the Tattoo as it is now, or as it was after step `at`."""
        then = self._session.state if at is None else self._session.state_at(at)
        return then.tattoo.model_dump(mode="json")

    def step(self) -> Step | None:
        """Take one step. None if the run is over or has failed."""
        before = len(self._session.steps)
        self.run(steps=1)
        return _public(self._session.steps[-1]) if len(self._session.steps) > before else None

    def run(self, steps: int | None = None) -> Self:
        """Go on to the end, or for `steps` more steps. A server's failure sets `status` and `error`."""
        _check_steps(steps)

        async def go_on() -> None:
            self._session.adjust(host=self._bench.host)
            await self._session.run(steps=steps)

        try:
            self._loop.wait(go_on)
        except KeyboardInterrupt as interrupt:
            interrupt.add_note(f"The run is paused. Go on with lab.open({self.id!r}).run()")
            raise
        return self

    def ask(
        self,
        text: str,
        *,
        steps: int | None = None,
        documents: str | Path | Iterable[str | Path] = (),
        model: str | None = None,
        recipe: str | Path | None = None,
    ) -> Self:
        """Add a follow-up, and go on as `run` does. Documents, model and recipe hold from this turn on."""
        require_text(text=text)
        _check_steps(steps)
        paths = [documents] if isinstance(documents, str | Path) else documents
        read = self._bench.documents([Path(path) for path in paths], warnings.warn)

        def ask() -> None:
            chosen = self._bench.recipe(str(recipe)) if recipe else None
            self._bench.keep_inputs()
            self._session.ask(text, read, model=model, recipe=chosen)

        self._loop.call(ask)
        return self.run(steps)

    @property
    def memory(self) -> Memory:
        return Memory(self._loop, self._session)

    def edit(self, tattoo: Mapping[str, object]) -> Step | None:
        """Record an edit as a step. A field left out keeps its value. None if nothing changes."""
        step = self._loop.call(lambda: self._session.edit(self._read(tattoo, len(self._session.steps))))
        return _public(step) if step else None

    def fork(
        self,
        at: int,
        *,
        tattoo: Mapping[str, object] | None = None,
        model: str | None = None,
        seed: int | None = None,
        settings: Settings | None = None,
    ) -> "Run":
        """A new, paused run that shares the first `at` steps."""
        if seed is not None and not 0 <= seed <= LARGEST_SEED:
            raise InputError(f"{seed} cannot be a seed.", f"Choose from 0 to {LARGEST_SEED}.")
        edited = None if tattoo is None else self._read(tattoo, at)
        child = self._loop.call(
            lambda: self._session.fork(at, tattoo=edited, model=model, seed=seed, settings=as_pairs(settings))
        )
        return Run(self._loop, self._bench, child)

    def score(self) -> Score | None:
        """None unless the run has finished and began from a task with a gold answer."""
        score = self._loop.wait(lambda: self._bench.score(self._session))
        return Score(score.value, score.reason) if score else None

    def to_dict(self) -> dict[str, Any]:
        """What `gemento show --json` prints."""
        session = self._session
        return self._loop.call(lambda: show_json(session, self._bench.score_by_rule(session), session.state))

    def _read(self, tattoo: Mapping[str, object], at: int) -> Tattoo:
        return parse_tattoo(_as_json(dict(tattoo), "The Tattoo"), self._session.state_at(at).tattoo)


def as_pairs(settings: Settings | None) -> list[str]:
    """Settings in the `key=value` form of the command line."""
    return [
        f"{key}={value if isinstance(value, str) else _as_json(value, f'The setting {key}')}"
        for key, value in (settings or {}).items()
    ]


def _check_steps(steps: int | None) -> None:
    if steps is not None and steps < 0:
        raise InputError(f"Cannot take {steps} steps.", "Give 0 or more.")


def _as_json(value: object, name: str) -> str:
    try:
        return json.dumps(value, ensure_ascii=False)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} is not plain data: {error}.") from error


def _public(step: state.Step) -> Step:
    return Step(step.number, step.role, step.loop, step.summary, step.answer)
