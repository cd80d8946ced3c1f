"""The entry point: the list of commands, and the one place where errors become exit codes."""

import gc
import importlib
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress

import click

from core.basics.errors import GementoError
from gemento_tui.cli.output import INTERRUPTED, print_json, tell
from gemento_tui.cli.stdout import guard_stdout

# By module. The summaries stand here, so that `gemento --help` need load none of them.
_MODULES = {
    "app": {
        "open": "Open the lab, or a session or a fill in it.",
        "chat": "Start a conversation, or go on with a session as one.",
    },
    "setup": {
        "setup": "Get a runtime and a model, asking once before any download.",
        "doctor": "Say what works and what to fix, by a few short model calls. It changes nothing.",
    },
    "run": {
        "run": "Run a prompt or a task through a recipe. A PROMPT of - is read from standard input.",
        "continue": "Ask a follow-up that knows the session so far. A TEXT of - is read from standard input.",
        "resume": "Go on with a paused or failed session.",
        "fork": "Branch from a step, with an edited Tattoo or another model, setting or seed.",
    },
    "fill": {"fill": "Fill a column of the table in ROWS, and say which rows to check."},
    "sessions": {
        "sessions": "List stored sessions, newest first. A batch takes one line, unless --batch names it."
    },
    "stored": {
        "show": "Show a session's steps, Tattoo and answer.",
        "export": "Write a session to read (*.md) or import (*.json), its rows (*.csv), or tasks (*.jsonl).",
        "import": "Store a session that was exported as JSON.",
    },
    "memory": {"memory": "Name, list, edit and delete memories. MEMORY is a name, or a session's id."},
    "recipes": {"recipes": "List the recipes. With RECIPE, check it and print its TOML, ready to copy."},
    "tasks": {
        "tasks": "List the task sets. With SET, a name or a file, validate it, audit it and list its tasks.",
        "score": "Score one answer to one task, with no model.",
    },
    "tool": {"tool": "Call one tool, with no model. With no NAME, list the tools."},
    "batch": {"batch": "Run every task of SET through every recipe on every model, and compare them."},
    "report": {
        "report": "Compare the recipes of a batch, or of a CSV file with the columns task, recipe and score.",
        "review": "Decide the unclear replies of a batch, and show its report.",
    },
    "experiment": {
        "experiment": "List the studies' experiments. With NAME, or the path of a TOML file, run one."
    },
    "tune": {"tune": "Race recipes on SET, learn instructions and examples, test the best, and save it."},
    "serve": {"serve": "Serve recipes as models, behind the APIs of OpenAI and Ollama."},
}
COMMANDS = {name: (module, text) for module, own in _MODULES.items() for name, text in own.items()}


class _Commands(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, text) for name, (_, text) in COMMANDS.items()])

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module, summary = COMMANDS[cmd_name]
        members = vars(importlib.import_module(f"gemento_tui.cli.{module}")).values()
        command = next(one for one in members if isinstance(one, click.Command) and one.name == cmd_name)
        command.help = summary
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


def main() -> None:
    # A closed terminal or a polite kill takes the Ctrl-C path: pause the run and stop our server.
    # A script's background job ignores Ctrl-C, and must still die of a kill.
    interruptible = signal.getsignal(signal.SIGINT) is not signal.SIG_IGN
    for name in ("SIGTERM", "SIGHUP") if interruptible else ():
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) is not signal.SIG_IGN:
            signal.signal(getattr(signal, name), lambda *_: signal.raise_signal(signal.SIGINT))
    # Solver and array libraries otherwise start a thread per core, which the model needs more.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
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
