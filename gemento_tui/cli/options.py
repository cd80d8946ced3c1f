"""Flags that several commands share."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from core.basics.limits import LARGEST_SEED

if TYPE_CHECKING:
    from tasksets.files.reading import Reading

Command = Callable[..., Any]

SEED = click.IntRange(0, LARGEST_SEED)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
doc_option = click.option(
    "--doc",
    "docs",
    multiple=True,
    type=click.Path(path_type=Path),
    help="A text, Markdown, HTML, PDF or Word file, or a folder of them. Repeatable.",
)


def stack(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    """Several click options as one decorator."""

    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


set_options = stack(
    click.option("--split", type=click.Choice(["dev", "test"]), help="The split of a built-in set."),
    click.option("--difficulty", help="The difficulty of a built-in set."),
    click.option("--length", metavar="N[,N...]", help="The steps, lines or words of a long built-in set."),
    click.option("--count", type=click.IntRange(min=1), help="How many tasks of a built-in set to draw."),
)
encoding_option = click.option("--encoding", help="Of the files read, such as cp1250.  [default: detected]")
reading_options = stack(
    click.option(
        "--column", "columns", multiple=True, metavar="FIELD=NAME", help="A task file's column. Repeatable."
    ),
    click.option("--template", help="Build each prompt from columns, as in 'Sort this: {{ mail }}'."),
    encoding_option,
)
give_rules_option = click.option(
    "--give-rules", is_flag=True, default=None, help="Hand the recipe IFEval's scoring rules."
)
locale_option = click.option("--locale", help="How numbers are written, such as de. [env: GEMENTO_LOCALE]")
db_option = click.option("--db", type=click.Path(path_type=Path), help="The database file. [env: GEMENTO_DB]")
tool_file_option = click.option(
    "--tool-file",
    "tool_files",
    multiple=True,
    type=click.Path(path_type=Path),
    help="A Python file with your own tools. Repeatable.",
)
plugin_option = click.option(
    "--plugin",
    "plugins",
    multiple=True,
    type=click.Path(path_type=Path),
    help="A Python file with your own checks, tools or scorers. Repeatable.",
)
answer_options = stack(
    click.option("--check", "checks", multiple=True, help="A check that the answer must pass. Repeatable."),
    click.option(
        "--schema", "answer_schema", help="The answer's JSON Schema: a file, or a plug-in's answer model."
    ),
    click.option("--label", "labels", multiple=True, help="One of the allowed answers. Repeatable."),
    click.option("--rule", "rules", multiple=True, help="Such as 'Write at most 40 words.' Repeatable."),
)
mcp_option = click.option(
    "--mcp",
    multiple=True,
    help="An MCP server: a command line, URL, JSON file or configured name. Repeatable.",
)
writes_option = click.option(
    "--allow-writes", is_flag=True, help="Make calls that change things without asking."
)


def reading_of(flags: dict[str, Any]) -> "Reading":
    from tasksets.files.reading import Reading

    return Reading(**{name: flags[name] for name in Reading.model_fields if flags.get(name)})


def with_settings(command: Command) -> Command:
    """Add the flags that are settings, and hand the command the resulting `settings`."""

    @stack(
        click.option("--model", help="The model's name on the server. [env: GEMENTO_MODEL]"),
        click.option("--host", help="Ollama, or an OpenAI-compatible URL ending in /v1. [env: OLLAMA_HOST]"),
        db_option,
        locale_option,
        plugin_option,
        tool_file_option,
        mcp_option,
    )
    @functools.wraps(command)
    def wrapper(**flags: Any) -> Any:
        from gemento_tui.wiring.settings import load_settings

        shared = {
            name: flags.pop(name)
            for name in ("model", "host", "db", "locale", "plugins", "tool_files", "mcp")
        }
        return command(settings=load_settings(**shared), **flags)

    return wrapper
