"""The record of calls that may change something. Each is written down before it is made, and made once.

The record stands apart from the steps, since a step that fails is dropped while its calls have happened.
A whole family of forks reads it, as they share one world.
"""

import hashlib
import json
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from core.basics.frozen import Frozen
from core.engine.context import StepContext, make_call
from core.engine.state import RunState, Step
from core.events.kinds import Emit, ToolFinished
from core.events.tool_call import ToolCall
from core.protocols.tool import Tool, WaitingError
from core.store.sessions import Sessions

EffectState = Literal["asked", "approved", "refused", "started", "made", "unknown"]
"""`started` outlives only a process that was stopped. It turns `unknown` if a person leaves it at that."""

_HAPPENED = ("started", "made", "unknown")
_DECLINED = ("refused", "unknown")
_LISTED = "(SELECT value FROM json_each(?))"


class Effect(Frozen):
    """A row of the `effects` table."""

    id: int | None = None
    session: str
    turn: int
    step: int
    job: str = "#"
    key: str
    nth: int = 0
    state: EffectState
    call: ToolCall

    @property
    def unknown(self) -> bool:
        return self.state in ("started", "unknown")

    @property
    def question(self) -> str:
        """Why it waits for a person."""
        if self.unknown:
            return "This call was under way when the run stopped, so it may or may not have been made."
        return self.call.hint or "This call may change something."

    @property
    def keys(self) -> set[str]:
        """It stands for the call that was asked for, and for what a person edited that into."""
        return {self.key, key_of(self.call)}

    def competes_with(self, other: "Effect") -> bool:
        """Whether they were asked for the same work. Two stages that name the same tool do the same work."""
        same_item = self.job.partition("#")[1:] == other.job.partition("#")[1:]
        return self.job == other.job or (same_item and self.call.name == other.call.name)


def key_of(call: ToolCall) -> str:
    # 5 and 5.0 are one argument.
    plain = json.loads(json.dumps([call.name, call.arguments]), parse_float=_number)
    return hashlib.sha256(json.dumps(plain, sort_keys=True).encode()).hexdigest()


def _number(text: str) -> float:
    return int(value) if (value := float(text)).is_integer() else value


class EffectLedger:
    """One session's view of the record. Whoever writes holds the session's claim."""

    def __init__(self, store: Sessions, session: str, steps: Sequence[Step] = ()) -> None:
        self._store, self._db, self.session, self.steps = store, store.db, session, steps

    def own(self) -> list[Effect]:
        return self._read("session = ?", (self.session,))

    def save(self, effect: Effect) -> Effect:
        row = effect.model_dump() | {"call": effect.call.model_dump_json(exclude_defaults=True)}
        with self._db.write():
            self._db.execute("DELETE FROM effects WHERE id = ?", (effect.id,))
            return effect.replace(id=self._db.insert("effects", row))

    def withdraw(self) -> None:
        """Drop the question that waits, since the run has moved on."""
        self._db.execute("DELETE FROM effects WHERE session = ? AND state = 'asked'", (self.session,))

    async def call(self, ctx: StepContext, call: ToolCall, earlier: Sequence[ToolCall] | None) -> ToolCall:
        """The call's outcome, whether it is made now, was made before, or may not be made."""
        with self._db.durable_write():  # One transaction, so that two forks cannot both find the call unmade.
            decided = self._decide(ctx, call, earlier)
            if isinstance(decided, Effect):
                state = "started" if decided.state == "approved" else decided.state
                recorded = self.save(decided.replace(state=state))
        if isinstance(decided, ToolCall):
            ctx.emit(ToolFinished(decided))
            return decided
        if decided.state != "approved":
            raise WaitingError(decided.question)
        return await self._make(recorded, ctx.tools, ctx.state, ctx.emit)

    async def make(self, effect: Effect, tools: Mapping[str, Tool], state: RunState, emit: Emit) -> ToolCall:
        """Make a call on a person's word."""
        with self._db.durable_write():
            effect = self.save(effect.replace(state="started"))
        return await self._make(effect, tools, state, emit)

    async def _make(self, effect: Effect, tools: Mapping[str, Tool], state: RunState, emit: Emit) -> ToolCall:
        call = await make_call(effect.call, tools, state, emit, self.session)
        return self.save(effect.replace(state="made", call=call.replace(effect="made"))).call

    def entry(self, state: RunState, call: ToolCall, /, **fields: Any) -> Effect:
        """A row, not yet saved, for a call that the state's next step asks for."""
        place = {"session": self.session, "turn": state.turn_number, "step": state.steps + 1}
        return Effect(key=key_of(call), call=call, **place, **fields)

    def _decide(
        self, ctx: StepContext, call: ToolCall, earlier: Sequence[ToolCall] | None
    ) -> ToolCall | Effect:
        """An outcome that needs no call, or else a row: `approved`, or to wait for a person."""
        seen = Counter(key_of(one) for one in earlier or () if one.effect in ("made", "reused", "unknown"))
        new = self.entry(ctx.state, call, job=ctx.job(call.name), nth=seen[key_of(call)], state="approved")
        known = self._of_turn(new.turn, ctx.changing_tools)
        same = [
            one for one in known if new.key in one.keys and (one.nth == new.nth or one.state in _DECLINED)
        ]
        if old := min(same, key=lambda one: (one.state != "made", one.session != new.session), default=None):
            if old.state == "started":
                return old if old.session == new.session else new.replace(state="started")
            here = (old.session, old.step) == (new.session, new.step)
            return old.call if here or old.state != "made" else old.call.replace(effect="reused", seconds=0)

        # What this work knows of: the calls that it names, and those of this very step, which a fault may
        # have made it start again. Any other was made by another sample, try or fork.
        again = {key_of(one) for one in ctx.tool_calls}
        rivals = [
            one.call
            for one in known
            if one.competes_with(new)
            and (one.unknown or (one.state == "made" and not one.call.error))
            and one.nth >= max(seen[key] for key in one.keys)
            and not ((one.session, one.step) == (new.session, new.step) and one.keys & again)
        ]
        if rivals and earlier is None:
            done = "; ".join(f"{one.signature} gave: {one.text or one.error}" for one in rivals)
            error = f"Not made, as an earlier attempt has already acted on this task. {done}"
            return call.replace(effect="withheld", error=error, hint="Answer from that.")
        if rivals:
            why = f"Another branch or try of this task has already called {rivals[-1].signature}."
            return new.replace(state="asked", call=call.replace(hint=why))
        return new if ctx.approves(call.name) and not call.hint else new.replace(state="asked")

    def _of_turn(self, turn: int, changing: Sequence[str]) -> list[Effect]:
        """What the family has done in this turn, and what this session was refused."""
        family = json.dumps([info.id for info in self._store.family(self.session)])
        rows = self._read(f"session IN {_LISTED} AND turn = ?", (family, turn))
        # Sessions from before there was a record have their calls in their steps alone.
        unrecorded = self._db.rows(
            "SELECT session, number, name, arguments, result, text, error"
            " FROM history JOIN tool_calls ON tool_calls.step = history.id"
            f" WHERE session IN {_LISTED} AND effect = '' AND name IN {_LISTED}"
            " AND ifnull(json_extract(progress, '$.follow_ups'), 0) + 1 = ?",
            (family, json.dumps(changing), turn),
        )
        for row in unrecorded:
            place = {"session": row.pop("session"), "step": row.pop("number"), "turn": turn}
            call = ToolCall(**row | {name: json.loads(row[name]) for name in ("arguments", "result")})
            rows.append(Effect(key=key_of(call), state="made", call=call, **place))
        return [
            one
            for one in rows
            if one.state in _HAPPENED or (one.state == "refused" and one.session == self.session)
        ]

    def _read(self, where: str, values: Sequence[object]) -> list[Effect]:
        rows = self._db.rows(f"SELECT * FROM effects WHERE {where} ORDER BY id", values)
        return [Effect.model_validate(row | {"call": json.loads(row["call"])}) for row in rows]
