"""The `python` tool: a subset of Python in a worker process, with no files, network or environment."""

import re

from pydantic import Field

from core.basics import limits
from core.basics.errors import RunError, ToolError
from core.protocols.tool import ToolContext, ToolResult
from core.text.strings import shorten, storable
from tools.base import Arguments, FunctionTool

_SECONDS = 5
_MEMORY_BYTES = 256 * limits.MB
_OUTPUT_BYTES = 100_000
_CODE_CHARS = 20_000
_MODULES = "math, re, json, datetime, decimal, statistics, itertools, collections"
# What the sandbox lacks is no mistake in ordinary Python, so the model is told a way round it.
_HINTS = {
    r"ModuleNotFoundError|ImportError": f"Import only from: {_MODULES}.",
    r"AttributeError": "If you pass a method as a function, wrap it, as in key=lambda x: d.get(x).",
    r"name '(?:input|exit|quit)'|PermissionError": "There is no input and no file. Put the data in the code.",
    r"TimeoutError|MemoryError": "Find a way that takes fewer steps and prints less.",
}


class Program(Arguments):
    code: str = Field(json_schema_extra={"contentMediaType": "text/x-python"})


def _run(program: Program, context: ToolContext) -> ToolResult:
    """What the code prints, or else the value of its last line."""
    try:
        import pydantic_monty as monty
    except ImportError:  # It has no build for Windows on ARM.
        raise ToolError("This Python has no sandbox.", "Install the lab with an x86-64 Python.") from None

    if len(program.code) > _CODE_CHARS:
        raise ToolError(f"The code is longer than {_CODE_CHARS:,} characters.", "Write a shorter program.")
    printed = monty.CollectString(_OUTPUT_BYTES)
    try:
        # A worker starts in a few milliseconds, so each program gets its own.
        with (
            monty.Monty(max_processes=1, request_timeout=2 * _SECONDS + 5) as pool,
            pool.checkout(
                limits={"max_feed_duration_secs": _SECONDS, "max_memory": _MEMORY_BYTES},
                os_policy={"sleep": "zero", "random_start": {"seed": 0}},
            ) as session,
        ):
            value = session.feed_run(program.code, print_callback=printed)
        output = storable(printed.output.strip() or ("" if value is None else str(value)[:_OUTPUT_BYTES]))
    except (monty.MontySyntaxError, monty.MontyRuntimeError) as error:
        lines = [frame.source_line for frame in error.traceback() if frame.source_line]
        problem = shorten(error.display("type-msg"), 200)
        hint = next((hint for sign, hint in _HINTS.items() if re.search(sign, problem)), "Mend that line.")
        where = f" in `{shorten(lines[-1], 100)}`" if lines else ""
        raise ToolError(f"{problem}{where}.", hint) from error
    except (monty.MontyError, ValueError) as error:  # Its worker was killed, or its value cannot be shown.
        raise ToolError(f"The program was stopped: {shorten(str(error), 200)}.", "Ask for less.") from error
    except OSError as error:
        raise RunError(f"The sandbox does not start: {error}.", "Install pydantic-monty again.") from error
    if not output:
        raise ToolError("The program printed nothing.", "End it with print(answer).")
    return ToolResult(output, output)


PYTHON = FunctionTool(
    "python",
    "Run a short Python program, and get what it prints.",
    Program,
    _run,
    {"code": "print(2 ** 10)"},
)
