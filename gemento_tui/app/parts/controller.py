"""What a session's screens know and do, apart from drawing: the moment in view, the run, and edits."""

import secrets
import time
from collections.abc import Sequence
from typing import Literal

from core.basics.errors import BusyError, InputError, StoreError
from core.basics.limits import LARGEST_SEED
from core.engine.scope import Turn
from core.engine.state import RunState
from core.events.kinds import Event, StepStarted
from core.events.tool_call import ToolCall
from core.memory.tattoo import Tattoo
from core.protocols.task import Score
from core.session import Session
from core.session.breakpoints import Breakpoints
from core.session.ledger import Effect
from gemento_tui.app.parts.live import Live

Stride = Literal["step", "loop", "run"]
Mode = Literal["running", "pausing", "following", "paused", "finished", "failed"]

_QUIET_SECONDS = 2
_ANCHOR_STEPS = 50


class Controller:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.breakpoints = Breakpoints()
        self.live: Live | None = None
        self.stride: Stride | None = None
        """How far the run that we drive will go. None: we are not driving."""
        self.last_stride: Stride = "step"
        self.pausing = False
        self.paused_by = ""
        """The breakpoint that was hit."""
        self.score: Score | None = None
        self._past: RunState | None = None
        self._anchor: RunState | None = None
        self._elsewhere = True
        """Something else may be advancing it. The first poll finds out."""

    @property
    def state(self) -> RunState:
        """The moment in view."""
        return self._past or self.session.state

    @property
    def at(self) -> int:
        return self.state.steps

    @property
    def in_past(self) -> bool:
        return self._past is not None

    @property
    def turn(self) -> Turn | None:
        """What comes after the moment in view."""
        return self.session.turn_after(self.state)

    @property
    def mode(self) -> Mode:
        if self.stride:
            return "pausing" if self.pausing else "running"
        return "following" if self._elsewhere else self.session.info.status

    @property
    def pending(self) -> Effect | None:
        """The tool call that waits for the user, here and now."""
        return self.session.pending if self.mode in ("paused", "failed") and not self.must_fork else None

    @property
    def must_fork(self) -> bool:
        """History is immutable, and a trial belongs to its batch."""
        return self.in_past or self.session.info.batch is not None

    def holds(self, state: RunState) -> bool:
        """False once something was forgotten, which rewrites the steps."""
        return state.last is None or state.last is self.session.steps[state.steps - 1]

    def go(self, number: int) -> None:
        """View the moment after a step. At the latest one, the view follows the run."""
        number, steps = max(number, 0), self.session.steps
        if number >= len(steps):
            self._past = None
            return
        # Replaying a long history on every key press would be slow, so start from a nearby moment.
        if self._anchor is None or not 0 <= number - self._anchor.steps <= 2 * _ANCHOR_STEPS:
            self._anchor = self.session.state_at(max(0, number - _ANCHOR_STEPS))
        near = (
            self._past
            if self._past and self.holds(self._past) and 0 <= number - self.at <= _ANCHOR_STEPS
            else self._anchor
        )
        self._past = self.session.state_at(number, near)

    def go_by_loop(self, direction: int) -> None:
        """Go to the nearest end of a loop in that direction."""
        steps, number = self.session.steps, self.at + direction
        while 0 < number < len(steps) and steps[number - 1].loop == steps[number].loop:
            number += direction
        self.go(number)

    def prepare(self, stride: Stride) -> None:
        """Mark the run as ours at once, so that a second key press cannot start another."""
        self.stride = self.last_stride = stride
        self.pausing, self.paused_by, self._elsewhere = False, "", False

    async def drive(self, host: str | None) -> None:
        """Take the steps that `prepare` asked for, on the host that the user named today, if any."""
        first = self.session.next

        def enough(session: Session) -> bool:
            self.live, self.paused_by = None, self.breakpoints.hit(session)
            turn = session.next
            left_loop = turn and first and _lap(turn) != _lap(first)
            return bool(self.pausing or self.paused_by or (self.stride == "loop" and left_loop))

        self.session.adjust(host=host)
        await self.session.run(self.hear, steps=1 if self.stride == "step" else None, until=enough)

    def rest(self) -> None:
        self.stride, self.live, self.pausing = None, None, False

    def hear(self, event: Event) -> None:
        if isinstance(event, StepStarted):
            self.live = Live(event.number, event.role, event.loop)
            return
        if self.live is None and not self.stride and (turn := self.session.next):
            # A feed that we joined in the middle of a step.
            self.live = Live(len(self.session.steps) + 1, turn.name, turn.position.loop)
        if self.live:
            self.live.take(event)

    def poll(self) -> None:
        """Take in what a batch or another process has done."""
        if self.stride:
            return
        known = len(self.session.steps)
        self.session.refresh()
        if self._anchor and not (self.holds(self._anchor) and self.holds(self.state)):
            self._anchor = None
            self.go(self.at)
        if self.live and self.live.number <= len(self.session.steps):
            self.live = None
        fresh = self.live and time.monotonic() - self.live.heard < _QUIET_SECONDS
        if self.session.info.status != "paused":
            self._elsewhere, self.live = False, None
        elif fresh or len(self.session.steps) > known:
            self._elsewhere = True
        elif (self._elsewhere or self.live) and not self._claimed():
            self._elsewhere, self.live = False, None

    def require_rest(self) -> None:
        """Refuse an edit that a run would overtake."""
        if not self.must_fork and self.mode in ("running", "pausing"):
            raise InputError("The run is still going.", "Press space to pause, or k to cancel the call.")

    def edit(self, tattoo: Tattoo, base: RunState, tool_calls: Sequence[ToolCall] = ()) -> Session | None:
        """Record an edit of the moment `base`. Gives the fork, if it took one."""
        if tattoo == base.tattoo:
            return None
        if self.must_fork or base.steps != len(self.session.steps) or self.mode == "following":
            with self.session.store.db.write():
                fork = self.session.fork(base.steps)
                fork.edit(tattoo, tool_calls)
            return fork
        self.session.edit(tattoo, tool_calls)
        self.paused_by = ""
        return None

    def reroll(self) -> Session:
        """A fork just before the step in view, with another seed."""
        if self.state.last is None or self.state.last.kind != "role":
            raise InputError("Only a model's step can be re-rolled.", "Move to one with ← and →.")
        seed = (self.session.setup.seed + 1 + secrets.randbelow(99_999)) % LARGEST_SEED
        return self.session.fork(self.at - 1, seed=seed)

    def _claimed(self) -> bool:
        try:
            with self.session.store.claim(self.session.id):
                return False
        except BusyError:
            return True
        except StoreError:  # Nothing can run where nothing can be written.
            return False


def _lap(turn: Turn) -> tuple[str, int]:
    return turn.position.section, turn.loop
