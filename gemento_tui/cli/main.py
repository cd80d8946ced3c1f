"""The entry point: the list of commands, and the one place where errors become exit codes."""

import gc
import importlib
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import click

from core.basics.errors import GementoError
from gemento_tui.cli.output import print_json, tell
from gemento_tui.cli.stdout import guard_stdout

# Each command is `module:function` under gemento_tui.cli.
COMMANDS = {
    "open": "app:open_lab",
    "chat": "app:chat",
    "setup": "setup:setup",
    "doctor": "setup:doctor",
    "run": "run:run",
    "continue": "run:follow_up",
    "resume": "run:resume",
    "fork": "run:fork",
    "fill": "fill:fill",
    "sessions": "sessions:sessions",
    "show": "sessions:show",
    "export": "sessions:export",
    "import": "sessions:import_session",
    "memory": "memory:memory",
    "recipes": "recipes:recipes",
    "tasks": "tasks:tasks",
    "score": "tasks:score",
    "tool": "tool:tool",
    "batch": "batch:batch",
    "report": "report:report",
    "review": "review:review",
    "experiment": "experiment:experiment",
    "tune": "tune:tune",
    "serve": "serve:serve",
}
INTERRUPTED = 130


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module, function = COMMANDS[cmd_name].split(":")
        command: click.Command = getattr(importlib.import_module(f"gemento_tui.cli.{module}"), function)
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not args or (args[0].startswith("-") and args[0] not in ("-h", "--help", "--version")):
            args = ["open", *args]
        return super().parse_args(ctx, args)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="gemento-lab")
def gemento() -> None:
    """Find which harness makes your small model succeed, and why. With no command, open the lab."""


def invoke(arguments: Sequence[str]) -> int:
    """Run one command line and return its exit code."""
    try:
        code = gemento.main(list(arguments), prog_name="gemento", standalone_mode=False)
    except (click.Abort, KeyboardInterrupt):
        return INTERRUPTED
    except click.ClickException as error:
        return _fail(error.format_message(), "See `gemento COMMAND --help`.", error.exit_code, arguments)
    except GementoError as error:
        return _fail(error.cause, error.hint, error.exit_code, arguments)
    return code if isinstance(code, int) else 0


def _fail(cause: str, hint: str, code: int, arguments: Sequence[str]) -> int:
    tell(f"Error: {cause}\n{hint}".strip())
    if "--json" in arguments:
        with suppress(GementoError):  # Standard output may be full too, and one error is enough.
            print_json({"error": cause, "hint": hint})
    return code


def _interrupt(*_: Any) -> None:
    signal.raise_signal(signal.SIGINT)


def main() -> None:
    # A closed terminal or a polite kill takes the Ctrl-C path: pause the run and stop our server.
    # A script's background job ignores Ctrl-C, and must still die of a kill.
    interruptible = signal.getsignal(signal.SIGINT) is not signal.SIG_IGN
    for name in ("SIGTERM", "SIGHUP") if interruptible else ():
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) is not signal.SIG_IGN:
            signal.signal(getattr(signal, name), _interrupt)
    # Solver and array libraries otherwise start a thread per core, which the model needs more.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Most objects are modules, which live to the end. Looking them over for garbage slows every start.
    gc.set_threshold(200_000)
    # pydantic would search every package for plug-ins, and httpx would load a command line of its own.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "true")
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
    try:
        guard_stdout()
    except GementoError as error:
        sys.exit(f"Error: {error}")
    code = invoke(sys.argv[1:])
    gc.freeze()  # Or Python looks them all over as it exits.
    sys.exit(code)
