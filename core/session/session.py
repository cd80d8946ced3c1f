"""Driving the engine and committing each step. Pause, resume, edit and fork are all this one mechanism."""

import asyncio
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any, Self

from core.basics import limits
from core.basics.errors import InputError, PastLimitError, RunError
from core.engine import follow_ups
from core.engine.context import Resources, make_call
from core.engine.edits import edit, with_checked_state
from core.engine.roles import first_request
from core.engine.schedule import upcoming
from core.engine.scope import Stop, Turn
from core.engine.state import RunState, Setup, Step
from core.engine.step import begin, step
from core.events.kinds import Emit, ignore
from core.events.tool_call import ToolCall
from core.memory.changes import Changes
from core.memory.tattoo import Tattoo
from core.model.base import Request
from core.protocols.tool import EndState, WaitingError
from core.recipes.loader import Setting, override
from core.recipes.schema import SECTIONS, Recipe
from core.recipes.validation import check_names
from core.session.ledger import Effect, EffectLedger
from core.store import renewal
from core.store.history import History
from core.store.sessions import SessionInfo, Sessions
from core.text.document import Document
from core.text.strings import storable, storable_json


class Session:
    def __init__(self, store: Sessions, resources: Resources, info: SessionInfo, setup: Setup) -> None:
        self.store, self.info, self.registry = store, info, resources.registry
        self.setup = setup
        """The first task, with the latest model and recipe and every document. See `state.setup`."""
        self.steps = History(store, info.id)
        self.state = RunState.start(setup)
        self.effects: list[Effect] = []
        """Its calls that may change something, those of dropped steps included, as of when it last rested."""
        self._ledger = EffectLedger(store, info.id, self.steps)
        self.resources = replace(resources, record=self._ledger)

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
        renewal.runnable(setup.recipe, resources.registry)
        if not setup.task.constraints:
            setup = setup.replace(task=setup.task.replace(constraints=setup.guessed_rules(setup.task.prompt)))
        with store.db.write():
            session = cls(store, resources, store.create(setup, gold, **columns), setup)
            session._catch_up()
            if (turn := session.next) and isinstance(turn.fault, PastLimitError):
                raise turn.fault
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

    @property
    def pending(self) -> Effect | None:
        """The call that the run waits at, until `approve`, `refuse` or `confirm`."""
        return next((effect for effect in self.effects if effect.state in ("asked", "started")), None)

    @property
    def scratch(self) -> Path:
        return Path(f"{self.store.db.path.resolve()}-scratch", self.id)

    @property
    def end_state(self) -> EndState:
        read = [(one.number, call) for one in self.steps for call in one.tool_calls if not call.effect]
        made = [(effect.step, effect.call) for effect in self.effects if effect.state == "made"]
        fields = {"name", "arguments", "result", "error"}
        calls = (call for _, call in sorted(read + made, key=lambda pair: pair[0]))
        return EndState(
            self.scratch, [one.model_dump(include=fields) | {"changes": bool(one.effect)} for one in calls]
        )

    def turn_after(self, state: RunState) -> Turn | None:
        turn = upcoming(state, self.registry)
        return None if isinstance(turn, Stop) or self._stays_over(state, turn) else turn

    def _stays_over(self, state: RunState, turn: Turn) -> bool:
        """Without the parts that it was made with, only its row can tell that a session is over."""
        return (
            self.info.status == "finished"
            and state.progress == self.state.progress
            and state.tattoo.replace(memory=()) == self.state.tattoo.replace(memory=())
            and bool(turn.fault or renewal.is_outdated(state.setup.recipe, self.registry))
        )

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
        Cancelling drops the step in flight and leaves the session paused, as does a call that is `pending`.
        """
        with self._claimed():
            self.refresh()
            if steps == 0 or self.next is None:
                return
            goal = None if steps is None else len(self.steps) + steps
            renewed = renewal.runnable(self.setup.recipe, self.registry)
            if renewed.recipe is not self.setup.recipe:
                self._restart(renewed)
                if until and until(self):
                    return
            if self.info.status == "failed":
                self.save_status()
            if self.pending:
                return
            approved = [effect for effect in self.effects if effect.state == "approved"]
            while self.next is not None and len(self.steps) != goal:
                try:
                    while approved:  # Made here, since a role that is asked again may not ask for it again.
                        await self._ledger.make(approved.pop(), self.registry.tools, self.state, emit)
                    self._commit(await step(self.state, self.resources, emit))
                except WaitingError:
                    return
                except RunError as error:
                    self.info = self.store.update(
                        self.id, status="failed", stop_reason=error.stop_reason, error=str(error)
                    )
                    return
                if until and until(self):
                    return
                await asyncio.sleep(0)  # A run of checks would otherwise never let the loop breathe.

    def _restart(self, renewed: renewal.Renewal) -> None:
        if self.info.batch:
            raise InputError(renewed.note, f"Go on with: gemento batch --resume {self.info.batch}")
        check_names(renewed.recipe, self.registry)
        setup = self.setup.replace(recipe=renewed.recipe)
        with self.store.db.write():
            self.store.update_setup(self.id, setup)
            self._commit(renewal.restart(self.state, renewed, len(setup.task.documents)))
        self.setup = setup

    def approve(self, arguments: dict[str, Any] | None = None) -> None:
        """Let the next run make the pending call, with other arguments if they are given."""
        check_names(self.setup.recipe, self.registry)
        self._answer("approved", **({} if arguments is None else {"arguments": storable_json(arguments)}))

    def refuse(self, why: str = "") -> None:
        """The pending call is not made, and the model is told why."""
        unknown = self.pending and self.pending.unknown
        error = "This call may or may not have been made. " if unknown else ""
        error += f"The user refused to make it{' again' * bool(unknown)}. {storable(why)}".strip()
        state = "unknown" if unknown else "refused"
        self._answer(state, error=error, effect=state)

    def confirm(self) -> None:
        """The pending call, whose outcome was unknown, did happen."""
        if self.pending and not self.pending.unknown:
            raise InputError("That call has not been made yet.", "Approve or refuse it.")
        self._answer("made", text="Done. Its result was lost, and the user confirmed it.", effect="made")

    def _answer(self, state: str, **fields: object) -> None:
        with self._claimed():
            shown = self.pending
            self.refresh()
            if shown and self.pending and self.pending.call != shown.call:
                raise InputError("The session has moved on, and waits at another call.", "Look at that one.")
            if (effect := self.pending) is None:
                raise InputError(f"Session {self.id} has no call that waits for an answer.")
            self._ledger.save(effect.replace(state=state, call=effect.call.replace(hint="", **fields)))

    async def call(self, name: str, arguments: dict[str, Any]) -> ToolCall:
        """A person's own call. If it may change something, it goes on record like any other."""
        tools, call = self.registry.tools, ToolCall(name=name, arguments=arguments)
        if name not in tools or tools[name].read_only:
            return await make_call(call, tools, self.state, ignore, self.id)
        with self._claimed():
            effect = self._ledger.entry(self.state, call, job="edit", state="approved")
            return await self._ledger.make(effect, tools, self.state, ignore)

    def edit(self, tattoo: Tattoo, tool_calls: Sequence[ToolCall] = ()) -> Step | None:
        """Record a person's edit as a step, with any tool calls of theirs. None if it changes nothing."""
        with self.store.claim(self.id):
            if self._catch_up():
                raise InputError("The session has moved on since this edit began.", "Make the edit again.")
            if self.info.batch:
                raise InputError(
                    "Editing a trial would change its batch's results.", "Fork it, and edit the fork."
                )
            edited = edit(self.state, with_checked_state(tattoo, self.state, self.registry))
            if edited is self.state or edited.last is None:
                return None
            edited = replace(edited, last=edited.last.replace(tool_calls=tuple(tool_calls)))
            self._commit(edited)
            return edited.last

    def ask(
        self,
        text: str,
        documents: Sequence[Document] = (),
        *,
        model: str | None = None,
        recipe: Recipe | None = None,
    ) -> Step:
        """Record a follow-up as a step, which running then answers. The rest holds from this turn on."""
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
            renewed = renewal.runnable(recipe or self.setup.recipe, self.registry)
            model, recipe = model or self.setup.model, renewed.recipe
            if renewed.dropped:
                note = self.state.edit_step(self.state.tattoo, Changes(), renewed.note, self.state.progress)
                self._commit(replace(self.state, last=note))
            setup, follow_up = follow_ups.changed(self.setup, self.state, text, documents, model, recipe)
            follow_up = follow_up.replace(constraints=setup.guessed_rules(text))
            state = follow_ups.ask(self.state, follow_up, setup)
            with self.store.db.write():
                if follow_up.earlier:
                    self.store.update_setup(self.id, setup)
                if model != self.setup.model:
                    self.info = self.store.update(self.id, digest="")
                self._commit(state)
            self.setup = setup
            return self.steps[-1]

    def setup_at(self, number: int) -> Setup:
        """With the model, recipe and documents that the session had after step `number`."""
        return follow_ups.setup_before(self.setup, self.steps[number:])

    def state_at(self, number: int, near: RunState | None = None) -> RunState:
        """The state after step `number`; 0 is the start. An earlier state that is `near` saves time."""
        if not 0 <= number <= len(self.steps):
            raise InputError(
                f"Session {self.id} has no step {number}.", f"Choose from 0 to {len(self.steps)}."
            )
        if number == len(self.steps):
            return self.state
        near = near or RunState.start(self.setup_at(0))
        return follow_ups.after(near, self.steps[near.steps : number], self.setup_at(number))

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
        setup = self.setup_at(at)
        renewed = renewal.renewal(setup.recipe, self.registry)
        today = renewed.recipe if renewed else setup.recipe
        recipe = chosen = override(recipe or today, self.registry, settings)
        columns: dict[str, Any] = {"title": self.info.title, "task_ref": self.info.task_ref}
        if at and renewed:  # The shared steps keep their recipe, and the fork restarts when it goes on.
            recipe = setup.recipe
            if at == len(self.steps):
                columns |= self.info.model_dump(include={"status", "stop_reason"})
        elif at and not self.has_order_of(recipe, at):
            raise InputError("The order of stages cannot change in mid-run.", "Fork at step 0.")
        setup = setup.replace(
            recipe=recipe, model=model or setup.model, seed=setup.seed if seed is None else seed
        )
        with self.store.db.write():
            child = self.create(
                self.store, self.resources, setup, self.store.gold(self.id),
                parent=self.id, forked_at=at, **columns,
            )  # fmt: skip
            if tattoo is not None:
                child.edit(tattoo)
            if at and renewed and chosen != today:
                child._restart(renewed._replace(recipe=chosen))
        return child

    def has_order_of(self, recipe: Recipe, at: int | None = None) -> bool:
        """Whether a fork can go on with that recipe in mid-run, from step `at` or the last."""
        return _order(recipe) == _order((self.setup if at is None else self.setup_at(at)).recipe)

    def adjust(self, *, host: str | None = None, context: int | None = None, writes: bool = False) -> None:
        """Go on with what a stopped session may need: another host or context size, or leave to write."""
        setup = self.setup.replace(host=host or self.setup.host)
        if writes:
            setup = setup.replace(recipe=allowing_writes(setup.recipe))
        if context is not None:
            today = renewal.runnable(setup.recipe, self.registry).recipe
            checked = override(today, self.registry, [f"num_ctx={context}"])
            options = setup.recipe.options.replace(num_ctx=checked.options.num_ctx)
            setup = setup.replace(recipe=setup.recipe.replace(options=options))
        if setup != self.setup:
            with self._claimed():
                self.refresh()
                if writes and (asked := self.pending) and not (asked.unknown or asked.call.hint):
                    self._ledger.save(asked.replace(state="approved"))
                self.info = self.store.update_setup(self.id, setup)
            self.setup = setup
            self.state = replace(self.state, setup=setup.replace(task=self.state.setup.task))

    async def preview(self, state: RunState | None = None) -> Request | None:
        """The request that the next step would send first. None if that is a check or the run is over."""
        turn = self.turn_after(state or self.state)
        if turn is None or turn.stage.check or renewal.is_outdated(self.setup.recipe, self.registry):
            return None
        check_names(self.setup.recipe, self.registry)
        return await first_request(begin(turn, self.resources, ignore))

    def save_status(self) -> None:
        """Bring the session's row in line with its state."""
        self.info = self.store.update(self.id, **self._status(self.state))

    @contextmanager
    def _claimed(self) -> Iterator[None]:
        """For work that may add to the record of effects."""
        with self.store.claim(self.id):
            try:
                yield
            finally:
                self.effects = self._ledger.own()

    def _status(self, state: RunState) -> dict[str, Any]:
        """The columns of a session's row that follow from its state."""
        turn = upcoming(state, self.registry)
        if not isinstance(turn, Stop) and self._stays_over(state, turn):
            turn = Stop(self.info.stop_reason or "completed")
        calls = state.last.calls if state.last else ()
        digests = (call.digest for call in calls if call.request.model == state.setup.model)
        return state.progress.total_usage.model_dump() | {
            "status": "finished" if isinstance(turn, Stop) else "paused",
            "stop_reason": self._stop_reason(state, turn) if isinstance(turn, Stop) else None,
            "error": None,
            "answer": state.answer,
            "steps": state.steps,
            "loops": state.progress.loops,
            "digest": self.info.digest or next(digests, ""),
        }

    def _stop_reason(self, state: RunState, stop: Stop) -> str:
        """However the recipe ended, work that was left halfway is the news."""
        for one in chain(filter(None, [state.last]), reversed(self.steps)):
            if one.kind == "follow-up":
                break
            effects = {call.effect for call in one.tool_calls}
            if "over_limit" in effects and ("made" in effects or one.answer == state.answer):
                return "max_tool_calls"
        return stop.reason

    def _commit(self, state: RunState) -> None:
        assert state.last is not None
        with self.store.db.write():
            self.store.append(self.id, self.setup, state.last)
            if state.last.kind in ("edit", "follow-up"):
                self._ledger.withdraw()
                self.effects = self._ledger.own()
            info = self.store.update(self.id, **self._status(state))
        self.info, self.state = info, state
        self.steps.append(state.last)

    def _catch_up(self) -> bool:
        self.effects = self._ledger.own()
        known = len(self.steps)
        self.setup, self.state = self.steps.catch_up(self.setup, self.state)
        return len(self.steps) > known


def allowing_writes(recipe: Recipe) -> Recipe:
    """With every tool on offer approved in advance."""
    return recipe.throughout(lambda one: one.replace(tools=tuple(dict.fromkeys((*one.tools, *one.offered)))))


def _order(recipe: Recipe) -> object:
    """What a stored position depends on."""
    inner = {name: _order(stage.recipe) for name, stage in recipe.stages.items() if stage.recipe}
    return [recipe.section(section) for section in SECTIONS], inner
