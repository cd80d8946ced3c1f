"""The fallback: a function over rows that are already parsed, run in the sandbox."""

import re
import time
from decimal import Decimal

from core.basics import limits
from core.basics.errors import ToolError, UnusableReplyError
from core.basics.threads import in_background
from core.engine.context import Outcome, StepContext
from core.engine.scope import Scope
from core.memory.tattoo import Tattoo
from core.plugins.declare import check, condition, reply_kind
from core.text.strings import counted, shorten
from tools.sandbox.python import run_python
from tools.techniques.query.checks import record_pass
from tools.techniques.query.fields import LINE, Field, number_in
from tools.techniques.query.notes import Prepared, latest, narrowed_query, source_of, structure_of, without

_MOST_CHARS = 10 * limits.MB
_SECONDS = 30
_TRIES = 2
_FUNCTION = re.compile(r"^(?:(?:import|from) .*\n+)*def answer\(.*(?:\n(?:[ \t].*|$))*", re.MULTILINE)


@condition
def needs_row_program(ctx: Scope) -> bool:
    """The model asked for one, or left the query with a blank."""
    found = narrowed_query(ctx.tattoo)
    if found is None or (found[1].is_complete and found[1].finding.measure != "program"):
        return False
    return sum(a.kind == "row program" and a.status == "refuted" for a in ctx.tattoo.assertions) < _TRIES


@condition
def has_row_program(tattoo: Tattoo) -> bool:
    program = latest(tattoo, "row program")
    return program is not None and Prepared.of(program).ran != program.text


def _fields(tattoo: Tattoo) -> list[Field]:
    query = latest(tattoo, "query")
    fields = list(Prepared.of(query).fields) if query else []
    return fields if structure_of(tattoo).columns else [Field(name=LINE, examples=(), numeric=False), *fields]


def _keys(tattoo: Tattoo) -> dict[str, str]:
    # Keys and not rows: shown rows, a small model pastes them into its program as the data.
    lines = [
        f"- {field.name!r}: {'a number or None' if field.numeric else 'text'}"
        + (f", such as {', '.join(field.examples[:3])}" if field.examples else "")
        for field in _fields(tattoo)
    ]
    return {"value": "\n".join(lines)}


@reply_kind(name="row_program", shows=_keys, solves=True)
def read_program(reply: str, ctx: StepContext, tattoo: Tattoo) -> Outcome:
    if not (function := _FUNCTION.search(reply)):
        raise UnusableReplyError("it had no function that begins `def answer(rows):`")
    code = function[0].strip()
    return Outcome(without(tattoo, "row program").add(code, ctx.name, kind="row program"), code)


@check
async def run_row_program(ctx: StepContext) -> Outcome:
    tattoo, started = ctx.tattoo, time.perf_counter()
    program, query = latest(tattoo, "row program"), latest(tattoo, "query")
    if not (program and query):
        return Outcome(tattoo, "There is no program to run.")
    tattoo = tattoo.annotate(program.id, Prepared(ran=program.text))
    if sum(len(document.text) for document in ctx.task.documents) > _MOST_CHARS:
        reason = f"No query fits the question, and a program takes at most {_MOST_CHARS:,} characters."
        return Outcome(tattoo.annotate(query.id, Prepared(ran=query.text)), reason, attempt=True)
    rows = await in_background(lambda: _rows(ctx))
    try:
        output = await run_python(f"{program.text}\nprint(answer(rows))", {"rows": rows}, seconds=_SECONDS)
        if output in ("", "None"):
            raise ToolError("The function returned nothing.", "Return the answer.")
    except ToolError as error:
        return Outcome(tattoo.challenge(program.id, error.cause).replace(critique=str(error)), str(error))
    text = f"A program ran over all {counted(len(rows), 'record')}.\nAnswer: {shorten(output, 4_000)}"
    record_pass(ctx, "python", {"code": program.text}, text, started)
    tattoo = without(tattoo, "result", "line").annotate(query.id, Prepared(ran=query.text))
    tattoo = tattoo.add(text, ctx.name, kind="result", status="supported")
    if ctx.task.constraints:
        return Outcome(tattoo.replace(answer=None), text)
    return Outcome(tattoo.answered(text), text, attempt=True)


def _rows(ctx: Scope) -> list[dict[str, object]]:
    source = source_of(ctx)
    readers = [(field, source.reader(field.name)) for field in _fields(ctx.tattoo)]
    return [
        {
            field.name: _plain(number_in(read(record), ctx.task.locale)) if field.numeric else read(record)
            for field, read in readers
        }
        for record in source
    ]


def _plain(number: Decimal | None) -> float | None:
    return None if number is None else int(number) if number == int(number) else float(number)
