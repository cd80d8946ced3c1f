"""Driving the engine and committing each step. Pause, resume, edit and fork are all this one mechanism."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Self

from core.basics import limits
from core.basics.errors import InputError, RunError
from core.constraints import Rule, infer_rules
from core.engine.context import Resources
from core.engine.edits import edit, with_checked_state
from core.engine.follow_ups import ask
from core.engine.roles import first_request
from core.engine.schedule import upcoming
from core.engine.scope import Stop, Turn
from core.engine.state import Setup, State, Step
from core.engine.step import begin, step
from core.events.kinds import Emit, ignore
from core.events.tool_call import ToolCall
from core.memory.changes import FollowUp
from core.memory.tattoo import Tattoo
from core.model.base import Request
from core.recipes.loader import Setting, override
from core.recipes.schema import SECTIONS, Recipe
from core.recipes.validation import check_names
from core.store.sessions import SessionInfo, Sessions
from core.text.strings import storable


class Session:
    def __init__(self, store: Sessions, resources: Resources, info: SessionInfo, setup: Setup) -> None:
        self.store, self.resources, self.info = store, resources, info
        self.setup = setup
        """As the session began. After a follow-up, the present task is in `state.setup`."""
        self.steps: list[Step] = []
        self.state = State.start(setup)

    @classmethod
    def create(
        cls,
        store: Sessions,
        resources: Resources,
        setup: Setup,
        gold: Mapping[str, object] | None = None,
        **columns: Any,
    ) -> Self:
        """Store a new session. `gold` is kept beside it for scorers; the engine's state never holds it."""
        check_names(setup.recipe, resources.registry)
        if not setup.task.constraints:
            setup = setup.replace(
                task=setup.task.replace(constraints=_stated_rules(setup, setup.task.prompt))
            )
        with store.db.write():
            session = cls(store, resources, store.create(setup, gold, **columns), setup)
            session._catch_up()
            session.save_status()
        return session

    @classmethod
    def open(cls, store: Sessions, resources: Resources, reference: str) -> Self:
        info = store.find(reference)
        session = cls(store, resources, info, store.setup(info))
        session._catch_up()
        return session

    @property
    def id(self) -> str:
        return self.info.id

    @property
    def next(self) -> Turn | None:
        """The turn that the next step will take, or None when the run is over."""
        return self.turn_after(self.state)

    def turn_after(self, state: State) -> Turn | None:
        turn = upcoming(state, self.resources.registry)
        # Without the plug-in that it was made with, only its row can tell that a session is over.
        if isinstance(turn, Stop) or (turn.fault and state is self.state and self.info.status == "finished"):
            return None
        return turn

    def refresh(self) -> bool:
        """Take in what was stored since, by this process or another. True if there was anything."""
        info = self.store.find(self.id)
        changed, self.info = info != self.info, info
        return self._catch_up() or changed

    async def run(
        self, emit: Emit = ignore, *, steps: int | None = None, until: Callable[[Self], bool] | None = None
    ) -> None:
        """Take steps until the run ends, `steps` are done, or `until`, asked after each step, says so.

        A server or search failure is not raised: it leaves `info.status` as `failed`, with `info.error`.
        Cancelling drops the step in flight and leaves the session paused.
        """
        with self.store.claim(self.id):
            self.refresh()
            if steps == 0 or self.next is None:
                return
            check_names(self.setup.recipe, self.resources.registry)
            if self.info.status == "failed":
                self.save_status()
            goal = None if steps is None else len(self.steps) + steps
            while self.next is not None and len(self.steps) != goal:
                try:
                    self._commit(await step(self.state, self.resources, emit))
                except RunError as error:
                    self.info = self.store.update(
                        self.id, status="failed", stop_reason=error.stop_reason, error=str(error)
                    )
                    return
                if until and until(self):
                    return
                await asyncio.sleep(0)  # A run of checks would otherwise never let the loop breathe.

    def edit(self, tattoo: Tattoo, tool_calls: Sequence[ToolCall] = ()) -> Step | None:
        """Record a person's edit as a step, with any tool calls of theirs. None if it changes nothing."""
        with self.store.claim(self.id):
            if self._catch_up():
                raise InputError("The session has moved on since this edit began.", "Make the edit again.")
            if self.info.batch:
                raise InputError(
                    "Editing a trial would change its batch's results.", "Fork it, and edit the fork."
                )
            edited = edit(self.state, with_checked_state(tattoo, self.state, self.resources.registry))
            if edited is self.state or edited.last is None:
                return None
            edited = replace(edited, last=edited.last.replace(tool_calls=tuple(tool_calls)))
            self._commit(edited)
            return edited.last

    def ask(self, text: str) -> Step:
        """Record a follow-up as a step. Running the session then answers it."""
        if not (text := storable(text)).strip():
            raise InputError("The follow-up is empty.", "Give a question or a task.")
        if len(text) > limits.PROMPT_CHARS:
            raise InputError(f"The follow-up is longer than the limit of {limits.PROMPT_CHARS:,} characters.")
        with self.store.claim(self.id):
            self.refresh()
            if self.info.batch:
                raise InputError(
                    "A follow-up to a trial would change its batch's results.",
                    f'Start from what it knew: gemento run "PROMPT" --memory {self.id}',
                )
            check_names(self.setup.recipe, self.resources.registry)
            self._commit(ask(self.state, FollowUp(prompt=text, constraints=_stated_rules(self.setup, text))))
            return self.steps[-1]

    def state_at(self, number: int) -> State:
        """The state after step `number`; 0 is the start."""
        if not 0 <= number <= len(self.steps):
            raise InputError(
                f"Session {self.id} has no step {number}.", f"Choose from 0 to {len(self.steps)}."
            )
        if number == len(self.steps):
            return self.state
        return State.start(self.setup).after(self.steps[:number])

    def fork(
        self,
        at: int,
        *,
        tattoo: Tattoo | None = None,
        model: str | None = None,
        seed: int | None = None,
        settings: Sequence[Setting] = (),
        recipe: Recipe | None = None,
    ) -> Self:
        """A new session that shares the first `at` steps, and may differ from there on."""
        self.state_at(at)
        recipe = override(recipe or self.setup.recipe, self.resources.registry, settings)
        if at and not self.has_order_of(recipe):
            raise InputError("The order of stages cannot change in mid-run.", "Fork at step 0.")
        setup = self.setup.replace(
            recipe=recipe, model=model or self.setup.model, seed=self.setup.seed if seed is None else seed
        )
        with self.store.db.write():
            child = self.create(
                self.store, self.resources, setup, self.store.gold(self.id),
                title=self.info.title, task_ref=self.info.task_ref, parent=self.id, forked_at=at,
            )  # fmt: skip
            if tattoo is not None:
                child.edit(tattoo)
        return child

    def has_order_of(self, recipe: Recipe) -> bool:
        """Whether a fork can go on with that recipe in mid-run."""
        return _order(recipe) == _order(self.setup.recipe)

    def adjust(self, *, host: str | None = None, context: int | None = None) -> None:
        """Go on with another host or context size: the two things that a failed session may need."""
        setup = self.setup.replace(host=host or self.setup.host)
        if context is not None:
            setup = setup.replace(
                recipe=override(setup.recipe, self.resources.registry, [f"num_ctx={context}"])
            )
        if setup != self.setup:
            with self.store.claim(self.id):
                self.info = self.store.update_setup(self.id, setup)
            self.setup, self.state = (
                setup,
                replace(self.state, setup=setup.replace(task=self.state.setup.task)),
            )

    async def preview(self, state: State | None = None) -> Request | None:
        """The request that the next step would send first. None if that is a check or the run is over."""
        turn = self.turn_after(state or self.state)
        if turn is None or turn.stage.check:
            return None
        check_names(self.setup.recipe, self.resources.registry)
        return await first_request(begin(turn, self.resources, ignore))

    def save_status(self) -> None:
        """Bring the session's row in line with its state."""
        self.info = self.store.update(self.id, **self._status(self.state))

    def _status(self, state: State) -> dict[str, Any]:
        """The columns of a session's row that follow from its state."""
        turn = upcoming(state, self.resources.registry)
        calls = state.last.calls if state.last else ()
        digests = (call.digest for call in calls if call.request.model == state.setup.model)
        return (state.progress.earlier_usage + state.progress.usage).model_dump() | {
            "status": "finished" if isinstance(turn, Stop) else "paused",
            "stop_reason": turn.reason if isinstance(turn, Stop) else None,
            "error": None,
            "answer": state.answer,
            "steps": state.steps,
            "loops": state.progress.loops,
            "digest": self.info.digest or next(digests, ""),
        }

    def _commit(self, state: State) -> None:
        assert state.last is not None
        with self.store.db.write():
            self.store.append(self.id, self.setup, state.last)
            info = self.store.update(self.id, **self._status(state))
        self.info, self.state = info, state
        self.steps.append(state.last)

    def _catch_up(self) -> bool:
        new = self.store.steps(self.id, self.setup, after=len(self.steps))
        self.steps += new
        self.state = self.state.after(new)
        return bool(new)


def _stated_rules(setup: Setup, prompt: str) -> tuple[Rule, ...]:
    """The rules that a prompt and the system message state, where the recipe wants them picked up."""
    infers = any(owner.switches.infer_constraints for _, _, owner in setup.recipe.walk())
    system = (setup.recipe.system, *(m.content for m in setup.task.history if m.role == "system"))
    return infer_rules("\n".join((*system, prompt))) if infers and not setup.task.functions else ()


def _order(recipe: Recipe) -> object:
    """What a stored position depends on."""
    inner = {name: _order(stage.recipe) for name, stage in recipe.stages.items() if stage.recipe}
    return [recipe.section(section) for section in SECTIONS], inner
