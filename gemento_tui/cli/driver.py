"""Driving a session from the command line: progress, Ctrl-C, the result and the exit code."""

import asyncio
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path

import click

from core.basics.errors import InputError, RunError
from core.events.kinds import CallStarted, Event, StepStarted, Token, ToolFinished, Waiting, ignore
from core.events.tool_call import ToolCall
from core.protocols.task import Score
from core.session import Session
from core.session.breakpoints import Breakpoints
from core.tables.writing import write_rows
from core.text.strings import counted, printable, shorten, suggest
from gemento_tui.cli.approving import ask_approval
from gemento_tui.cli.options import Flags
from gemento_tui.cli.output import INTERRUPTED, print_json, say, tell
from gemento_tui.wiring.workbench import Workbench
from gemento_tui.wording.memory_text import recall_note
from gemento_tui.wording.session_text import ending, run_json, step_heading, tool_line
from tools.tables import rows_behind


async def drive(bench: Workbench, session: Session, flags: Flags) -> int:
    """Run a session as the flags say, and print how it stands."""
    if target := flags["output"]:
        bench.check_outputs([target])
    breakpoints, progress = _breakpoints(session, flags["breaks"]), _Progress(session)
    progress.introduce(quiet=flags["quiet"])
    show = ignore if flags["quiet"] else progress.show

    def until(session: Session) -> bool:
        if not flags["quiet"]:
            progress.step_done(session)
        if reason := breakpoints.hit(session):
            tell(f"Breakpoint: {reason}.")
        return bool(reason)

    goal = None if flags["steps"] is None else len(session.steps) + flags["steps"]
    session.adjust(writes=flags["allow_writes"])
    try:
        with redirect_stdout(sys.stderr):  # A user's tool may print.
            while True:
                if goal != len(session.steps):
                    await session.run(show, steps=goal and goal - len(session.steps), until=until)
                if session.info.error or flags["as_json"] or not await ask_approval(session):
                    break
    except asyncio.CancelledError:
        _report(session, None, flags)
        return INTERRUPTED
    _report(session, await _score(bench, session), flags)
    if target and not _save_rows(session, target):
        return 1
    return 1 if session.info.status == "failed" else 0


def _save_rows(session: Session, target: Path) -> bool:
    if session.info.answer is None or not (call := rows_behind(session.steps)):
        tell(f"{target} was not written, since no query has given the answer.")
        return False
    write_rows(target, call.result["columns"], call.result["rows"])
    tell(f"Saved {counted(len(call.result['rows']), 'row')} to {target}.")
    return True


def _breakpoints(session: Session, names: Sequence[str]) -> Breakpoints:
    """A stage of an inner recipe may go by the end of its name."""
    known, stages = session.setup.recipe.used, set()
    for name in names:
        if not (found := {stage for stage in known if f".{stage}".endswith(f".{name}")}):
            hint = f"{suggest(name, known)} The session is stored: gemento resume {session.id}"
            raise InputError(f"The recipe has no stage '{name}' to pause before.", hint)
        stages |= found
    return Breakpoints(stages=frozenset(stages))


async def _score(bench: Workbench, session: Session) -> Score | None:
    try:
        return await bench.score(session)
    except (RunError, InputError) as error:
        tell(f"Not scored: {error}")
        return None


def _report(session: Session, score: Score | None, flags: Flags) -> None:
    if session.info.error:
        tell(f"Error: {session.info.error}")
    tell(ending(session, score))
    if flags["as_json"]:
        print_json(run_json(session, score) | {"warnings": flags.get("warnings", [])})
    elif session.info.answer is not None and session.info.status == "finished":
        say(session.info.answer)


class _Progress:
    """Streams prose to a terminal as it comes. A log gets one line for each step."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.live = sys.stderr.isatty()
        self.prose = self.streamed = self.mid_line = False
        self.call: ToolCall | None = None

    def introduce(self, *, quiet: bool) -> None:
        setup = self.session.setup
        if not quiet:
            tell(f"Session {self.session.id}: {setup.recipe.name} on {setup.model}")
            if self.session.next and (note := recall_note(self.session.state)):
                tell(note)
        for name, stage, _ in setup.recipe.walk():
            if stage.host:
                tell(f"The recipe sends the {name}'s prompts to {stage.host}.")

    def show(self, event: Event) -> None:
        match event:
            case StepStarted() if self.live:
                self.streamed = False
                self._line(f"\n── {step_heading(event)}")
            case CallStarted():
                self.prose = not event.structured
            case Token() if self.live and self.prose and not event.thinking:
                click.echo(printable(event.text), err=True, nl=False)
                self.streamed = self.mid_line = True
            case ToolFinished() if event.call != self.call:  # An approved call is told of by its step too.
                self.call = event.call
                self._line(f"   {shorten(tool_line(event.call), 200)}")
            case Waiting() if event.reason != "reading the prompt":
                self._line(f"   ({event.reason})")

    def step_done(self, session: Session) -> None:
        step = session.steps[-1]
        only_calls = any(step.summary.startswith(f"{call.name}(") for call in step.tool_calls)
        if not self.live:
            tell(f"{step.number}. {step.role} ({step.seconds:.1f} s): {shorten(step.summary, 160)}")
        elif step.failure or not (self.streamed or only_calls):
            self._line(step.summary)
        elif self.mid_line:
            self._line("")
        if (
            step.calls
            and step.calls[0].request.model == session.setup.model
            and step.calls[0].digest != session.info.digest
        ):
            tell(f"Warning: {session.setup.model} has changed on the server since this session began.")

    def _line(self, text: str) -> None:
        tell(("\n" if self.mid_line and text else "") + text)
        self.mid_line = False
