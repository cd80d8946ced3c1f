"""Flags that several commands share."""

import functools
import shlex
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

import click

from core.basics.errors import InputError
from core.basics.limits import LARGEST_SEED

Command = Callable[..., Any]
Decorator = Callable[[Command], Command]
Flags = dict[str, Any]

SEED = click.IntRange(0, LARGEST_SEED)
PATH = click.Path(path_type=Path)
SETTINGS = ("db", "locale", "plugins", "tool_files", "mcp")
"""The flags of `settings_options`."""


def stack(*options: Decorator) -> Decorator:
    """Several click options as one decorator."""
    return lambda command: functools.reduce(lambda inner, option: option(inner), reversed(options), command)


def repeatable(*names: str, help: str, **more: Any) -> Decorator:
    return click.option(*names, multiple=True, help=f"{help} Repeatable.", **more)


json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
quiet_option = click.option("--quiet", is_flag=True, help="Print no progress.")
context_option = click.option("--context", type=click.IntRange(128), help="The context size in tokens.")
doc_option = repeatable("--doc", "docs", type=PATH, help="A document or a table, or a folder of them.")
writes_option = click.option("--allow-writes", is_flag=True, help="Make calls that change things unasked.")
scorer_option = click.option("--scorer", help="Score a task file with this scorer, such as exact or lenient.")
encoding_option = click.option("--encoding", help="Of the files read, such as cp1250.  [default: detected]")
db_option = click.option("--db", type=PATH, help="The database file. [env: GEMENTO_DB]")
give_rules_option = click.option("--give-rules", is_flag=True, help="Hand the recipe IFEval's scoring rules.")
set_options = stack(
    click.option("--split", type=click.Choice(["dev", "test"]), help="The split of a built-in set."),
    click.option("--difficulty", help="The difficulty of a built-in set."),
    click.option("--length", metavar="N[,N...]", help="The steps, lines or words of a long built-in set."),
    click.option("--count", type=click.IntRange(min=1), help="How many tasks of a built-in set to draw."),
)
reading_options = stack(
    repeatable("--column", "columns", metavar="FIELD=NAME", help="A task file's column."),
    click.option("--template", help="Build each prompt from columns, as in 'Sort this: {{ mail }}'."),
    encoding_option,
)
answer_options = stack(
    repeatable("--check", "checks", help="A check that the answer must pass."),
    click.option("--schema", "answer_schema", help="The answer's JSON Schema: a file, or a plug-in's model."),
    repeatable("--label", "labels", help="One of the allowed answers."),
    repeatable("--rule", "rules", help="Such as 'Write at most 40 words.'"),
)
settings_options = stack(
    db_option,
    click.option("--locale", help="How numbers are written, such as de. [env: GEMENTO_LOCALE]"),
    repeatable("--plugin", "plugins", type=PATH, help="A Python file of your own checks, tools or scorers."),
    repeatable("--tool-file", "tool_files", type=PATH, help="A Python file of your own tools."),
    repeatable("--mcp", help="An MCP server: a command line, URL, JSON file or configured name."),
)
server_options = stack(
    click.option("--model", help="The model's name on the server. [env: GEMENTO_MODEL]"),
    click.option("--host", help="Ollama, or an OpenAI-compatible URL ending in /v1. [env: OLLAMA_HOST]"),
)


def with_settings(command: Command) -> Command:
    """Add the flags that are settings, and hand the command the resulting `Settings`."""

    @server_options
    @settings_options
    @functools.wraps(command)
    def wrapper(**flags: Any) -> Any:
        from gemento_tui.wiring.settings import load_settings  # The app opens before this has loaded.

        settings = load_settings(**{name: flags.pop(name) for name in ("model", "host", *SETTINGS)})
        return command(settings, **flags)

    return wrapper


def given(name: str) -> Any:
    """A setting as its flag gave it, without what the environment and the config file say."""
    return click.get_current_context().params[name]


def _typed(names: Collection[str]) -> list[tuple[str, Any]]:
    """The spelling and value of each of these flags that is on the command line."""
    context = click.get_current_context()
    return [
        (one.opts[0] if isinstance(one, click.Option) else "SET", context.params[one.name])
        for one in context.command.params
        if one.name in names and context.get_parameter_source(one.name) is click.ParameterSource.COMMANDLINE
    ]


def refuse_flags(names: Collection[str], work: str) -> None:
    """Stored work stays as it was defined, so a flag that would change it must not pass in silence."""
    for flag, _ in _typed(names):
        raise InputError(f"{flag} is for a new {work}; a stored one keeps its own.", "Leave it out.")


def resume_command(command: str, key: str) -> str:
    """With the flags that stored work does not keep."""
    words = ["gemento", command, "--resume", key]
    for flag, value in _typed(("db", "jobs", "mcp", "plugins", "tool_files")):
        words += [
            word for one in (value if isinstance(value, tuple) else [value]) for word in (flag, str(one))
        ]
    return shlex.join(words)
