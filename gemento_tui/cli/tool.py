"""`gemento tool`: call one tool, with no model."""

import asyncio
import json
import sys
from contextlib import redirect_stdout
from typing import Any

import click

from core.basics.errors import InputError, ToolError
from core.events.kinds import Event, Waiting
from core.memory.tattoo import Tattoo
from core.protocols.task import Task
from core.protocols.tool import call_tool
from gemento_tui.cli.bench import with_bench
from gemento_tui.cli.options import doc_option, encoding_option, json_option, stack
from gemento_tui.cli.output import print_json, print_table, say, tell
from gemento_tui.wiring.workbench import Workbench
from tools.tables.tool import SQL, rendered


@click.command(epilog="""Example: gemento tool calculator '{"expression": "0.1 + 0.2"}'""")
@click.argument("name", required=False)
@click.argument("arguments", metavar="['JSON']", default="{}")
@stack(doc_option, encoding_option, json_option, with_bench)
def tool(bench: Workbench, name: str | None, arguments: str, as_json: bool, **flags: Any) -> None:
    tools = bench.registry.tools
    if name is None:
        rows = [(t.name, list(t.parameters.get("properties", ())), t.description) for t in tools.values()]
        if as_json:
            print_json([dict(zip(("id", "arguments", "description"), row, strict=True)) for row in rows])
        else:
            print_table(["tool", "arguments", "description"], [(n, ", ".join(a), d) for n, a, d in rows])
        return
    values = _read_arguments(arguments)
    task = Task(prompt="Call one tool.", documents=bench.documents(flags["docs"], tell, flags["encoding"]))
    with redirect_stdout(sys.stderr):  # What a user's tool prints must not end up among the results.
        call = asyncio.run(call_tool(tools, name, values, task, Tattoo(), _show_wait))
    if call.error:
        raise ToolError(call.error, call.hint)
    if as_json:
        print_json({"result": call.result})
    elif tools[call.name] is SQL:  # A model gets only the first rows.
        say(rendered(call.result["columns"], call.result["rows"], whole=True))
        for note in call.result.get("notes", ()):
            tell(note)
    else:
        say(call.text)


def _show_wait(event: Event) -> None:
    if isinstance(event, Waiting):
        tell(event.reason)


def _read_arguments(text: str) -> dict[str, Any]:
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
