"""`gemento tool`: call one tool, with no model."""

import contextlib
import json
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from gemento_tui.cli.options import doc_option, encoding_option, json_option, with_settings

if TYPE_CHECKING:
    from core.events.kinds import Event
    from core.events.tool_call import ToolCall
    from core.protocols.tool import Tool
    from gemento_tui.wiring.settings import Settings


@click.command()
@click.argument("name", required=False)
@click.argument("arguments", metavar="['JSON']", default="{}")
@doc_option
@encoding_option
@json_option
@with_settings
def tool(
    name: str | None,
    arguments: str,
    docs: tuple[Path, ...],
    encoding: str | None,
    as_json: bool,
    settings: "Settings",
) -> None:
    """Call one tool, with no model. With no NAME, list the tools.

    Example: gemento tool calculator '{"expression": "0.1 + 0.2"}'
    """
    from core.basics.errors import ToolError
    from gemento_tui.cli.output import print_json, print_table, say, tell
    from gemento_tui.wiring.workbench import Workbench
    from tools.tables.tool import SQL, rendered

    # What a user's tool prints must not end up among the results.
    with contextlib.redirect_stdout(sys.stderr), contextlib.closing(Workbench(settings)) as bench:
        tools = bench.registry.tools
        call = None if name is None else _call(tools, name, _read_arguments(arguments), docs, encoding)
        listed = list(tools.values()) if call is None else []
    if call is None:
        rows = [(each.name, list(each.parameters.get("properties", ())), each.description) for each in listed]
        if as_json:
            print_json([dict(zip(("id", "arguments", "description"), row, strict=True)) for row in rows])
        else:
            print_table(["tool", "arguments", "description"], [(n, ", ".join(a), d) for n, a, d in rows])
    elif call.error:
        raise ToolError(call.error, call.hint)
    elif as_json:
        print_json({"result": call.result})
    elif tools[call.name] is SQL:  # A model gets only the first rows.
        say(rendered(call.result["columns"], call.result["rows"], whole=True))
        for note in call.result.get("notes", ()):
            tell(note)
    else:
        say(call.text)


def _call(
    tools: Mapping[str, "Tool"],
    name: str,
    arguments: dict[str, Any],
    docs: tuple[Path, ...],
    encoding: str | None,
) -> "ToolCall":
    import asyncio

    from core.events.kinds import Waiting
    from core.memory.tattoo import Tattoo
    from core.protocols.task import Task
    from core.protocols.tool import call_tool
    from gemento_tui.cli.output import tell
    from tools.documents import load_documents

    def show_wait(event: "Event") -> None:
        if isinstance(event, Waiting):
            tell(event.reason)

    task = Task(prompt="Call one tool.", documents=load_documents(docs, tell, encoding))
    return asyncio.run(call_tool(tools, name, arguments, task, Tattoo(), show_wait))


def _read_arguments(text: str) -> dict[str, Any]:
    from core.basics.errors import InputError

    hint = """Put one JSON object in single quotes, as in '{"expression": "2 + 2"}'."""
    try:
        arguments = json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        if "escape" in str(error):
            hint = "Write each backslash twice."
        raise InputError(f"The arguments are not valid JSON: {error}.", hint) from error
    if not isinstance(arguments, dict):
        raise InputError("The arguments are not a JSON object.", hint)
    return arguments
