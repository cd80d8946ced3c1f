"""Driving a session from the command line: progress, Ctrl-C, the result and the exit code."""

import asyncio
import os
import sys
from collections.abc import Awaitable, Callable, Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import click

from core.basics import limits
from core.basics.decoding import decode
from core.basics.errors import InputError, RunError
from core.basics.files import read_bytes
from core.basics.threads import in_background
from core.engine.edits import parse_tattoo
from core.events.kinds import CallStarted, Event, StepStarted, Token, ToolFinished, Waiting, ignore
from core.memory.tattoo import Tattoo
from core.protocols.task import Score
from core.session import Session
from core.session.breakpoints import Breakpoints
from core.session.tool_edits import json_arguments
from core.text.strings import printable, shorten, suggest
from gemento_tui.cli.main import INTERRUPTED
from gemento_tui.cli.output import print_json, say, tell
from gemento_tui.cli.setup import offer_setup
from gemento_tui.runtime import SetupNeededError
from gemento_tui.wiring.workbench import Workbench
from gemento_tui.wording.memory_text import recall_note
from gemento_tui.wording.session_text import ending, pending_text, run_json, step_heading, tool_line


def drive(get_session: Callable[[Workbench], Awaitable[Session]], flags: dict[str, Any]) -> int:
    """Get a session, run it as the flags say, and print how it stands."""

    async def main() -> int:
        async with Workbench(flags["settings"]) as bench:
            session = await get_session(bench)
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
                        await session.run(show, steps=goal and goal - len(session.steps), until=until)
                        if session.info.error or not await _answer(session, flags):
                            break
            except asyncio.CancelledError:
                _report(session, None, flags)
                return INTERRUPTED
            _report(session, await _score(bench, session), flags)
            return 1 if session.info.status == "failed" else 0

    return asyncio.run(main())


async def _answer(session: Session, flags: dict[str, Any]) -> bool:
    """At a terminal, ask about a call that waits. True if the run can go on."""
    pending = session.pending
    if not pending or flags["as_json"] or not (sys.stdin.isatty() and sys.stderr.isatty()):
        return False
    tell(f"\n{pending_text(pending)}")
    choices = "y: yes, n: no, e: edit, " + ("h: it happened" if pending.unknown else "a: yes to all")
    while True:
        try:
            match (await _read_line(f"Make it? [{choices}, q: later] ")).lower():
                case "y" | "yes":
                    session.approve()
                case "n" | "no":
                    session.refuse(await _read_line("Why not, or what instead? "))
                case "e":
                    session.approve(json_arguments(await _read_line("The arguments, as JSON: ")))
                case "a" if not pending.unknown:
                    session.approve()
                    session.adjust(writes=True)
                case "h":
                    session.confirm()
                case "q":
                    return False
                case _:
                    continue
        except EOFError:
            return False
        except InputError as error:
            tell(str(error))
        else:
            return True


async def _read_line(prompt: str) -> str:
    click.echo(prompt, err=True, nl=False)
    # Not sys.stdin, whose lock a thread that still waits would hold at exit.
    if not (line := await in_background(lambda: os.read(sys.stdin.fileno(), limits.REPLY_CHARS))):
        raise EOFError
    return line.decode(sys.stdin.encoding, "replace").strip()


def _breakpoints(session: Session, names: Sequence[str]) -> Breakpoints:
    """A stage of an inner recipe may go by the end of its name."""
    known, stages = session.setup.recipe.used, set()
    for name in names:
        if not (found := {stage for stage in known if f".{stage}".endswith(f".{name}")}):
            hint = f"{suggest(name, known)} The session is stored: gemento resume {session.id}"
            raise InputError(f"The recipe has no stage '{name}' to pause before.", hint)
        stages |= found
    return Breakpoints(stages=frozenset(stages))


async def ready_model(bench: Workbench) -> str:
    """The model to use. At a terminal, offer to get what is missing."""
    try:
        if not bench.host:
            await bench.runtime.host()
        return await bench.runtime.model()
    except SetupNeededError:
        if not sys.stdin.isatty():
            if bench.settings.model:  # The session is worth storing; it fails, and resumes after set-up.
                return bench.settings.model
            raise
    await offer_setup(bench.runtime)
    return await bench.runtime.model()


def read_tattoo(path: Path, current: Tattoo) -> Tattoo:
    text = decode(read_bytes(path, limits.TATTOO_BYTES), str(path))
    try:
        return parse_tattoo(text, current)
    except InputError as error:
        raise InputError(f"{path}: {error.cause}", error.hint) from error


async def _score(bench: Workbench, session: Session) -> Score | None:
    try:
        return await bench.score(session)
    except (RunError, InputError) as error:
        tell(f"Not scored: {error}")
        return None


def _report(session: Session, score: Score | None, flags: dict[str, Any]) -> None:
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
            case ToolFinished():
                self._line(f"   {shorten(tool_line(event.call), 200)}")
            case Waiting() if event.reason != "reading the prompt":
                self._line(f"   ({event.reason})")

    def step_done(self, session: Session) -> None:
        step = session.steps[-1]
        if not self.live:
            tell(f"{step.number}. {step.role} ({step.seconds:.1f} s): {shorten(step.summary, 160)}")
        elif step.failure or not self.streamed:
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
