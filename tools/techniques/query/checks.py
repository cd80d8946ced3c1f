"""Python's part: trying a query's filter on the records, and running the finished query."""

import difflib
import re
import time
from collections.abc import Sequence
from typing import Any

from core.basics.threads import in_background
from core.engine.context import Outcome, StepContext
from core.engine.scope import Scope
from core.events.tool_call import ToolCall
from core.memory.tattoo import Tattoo
from core.plugins.declare import check, condition, reply_kind
from core.session.coverage import whole_refs
from core.text.strings import counted, shorten
from tools.techniques.query.fields import in_one_line, offered_fields
from tools.techniques.query.form import Query
from tools.techniques.query.notes import (
    Prepared,
    latest,
    narrowed_query,
    read_query,
    source_of,
    structure_of,
    without,
)
from tools.techniques.query.records import Record, sample_of, spread_sample
from tools.techniques.query.running import run_query

_SAMPLE = 300
_LINES_TO_READ = 8
"""Up to twice as many are shown."""


@condition
def new_query(tattoo: Tattoo) -> bool:
    query = latest(tattoo, "query")
    return query is not None and Prepared.of(query).narrowed != query.text


@condition
def query_ready(tattoo: Tattoo) -> bool:
    found = narrowed_query(tattoo)
    return found is not None and found[1].is_complete and found[1].finding.measure != "program"


@condition
def needs_wording(ctx: Scope) -> bool:
    """The query has left something for the model to answer from."""
    return latest(ctx.tattoo, "result") is not None and ctx.tattoo.answer is None


@check
def narrow_records(ctx: StepContext) -> Outcome:
    """Send back, once, a filter that asks for what no record has. Find the fields for the query's blanks."""
    tattoo, source, assertion = ctx.tattoo, source_of(ctx), latest(ctx.tattoo, "query")
    if assertion is None:
        return Outcome(tattoo, "There is no query.")
    query = read_query(assertion)
    doubted = any(a.kind == "query" and a.status == "refuted" for a in tattoo.assertions)
    if not (doubted or assertion.kept) and (unmet := source.never_met(query.where)):
        reason = f"Nothing holds '{unmet[0].value}'. {_advice(unmet[0].value, tattoo)}"
        return Outcome(tattoo.challenge(assertion.id, reason).replace(critique=reason), reason)
    prepared, summary = Prepared(narrowed=assertion.text, ran=""), "The query has no blanks."
    if not query.is_complete or query.finding.measure == "program":
        sample, count = sample_of(ctx.task.documents)
        matching = sample
        if query.where:
            matching, count = spread_sample(source.matching(query.where), _SAMPLE)
        fields = offered_fields(matching or sample, sample, ctx.task.documents, ctx.task.locale)
        line = ""
        if not source.columns:
            line, fields = in_one_line(fields, matching or sample, ctx.task.documents)
        prepared = prepared.replace(fields=tuple(fields), line=line)
        summary = f"{counted(count, 'record')} to look at, with: {', '.join(field.name for field in fields)}."
    return Outcome(tattoo.annotate(assertion.id, prepared).replace(critique=""), summary)


def _advice(value: str, tattoo: Tattoo) -> str:
    structure = latest(tattoo, "structure")
    words = re.findall(r"[\w-]+", structure.text if structure else "")
    if close := difflib.get_close_matches(value, words, 1, 0.8):
        return f"The data has '{close[0]}'{', in another column' * (close[0] == value)}."
    return "Use the data's own word for it, or leave it out if it is no condition."


@check(name="run_query")
async def run(ctx: StepContext) -> Outcome:
    if not (found := narrowed_query(ctx.tattoo)):
        return Outcome(ctx.tattoo, "There is no query to run.")
    (assertion, query), source, started = found, source_of(ctx), time.perf_counter()
    tattoo = without(ctx.tattoo, "result", "line").annotate(assertion.id, Prepared(ran=assertion.text))
    if not await in_background(lambda: all(map(source.can_order, query.where))):
        tattoo = tattoo.change(assertion.id, text=Query(find="other").text)
        return Outcome(
            tattoo.replace(answer=None), "A query cannot order such values, so it takes a program."
        )
    if query.finding.measure == "read":
        lines, count = await in_background(
            lambda: spread_sample(source.matching(query.where), _LINES_TO_READ)
        )
        text = f"{len(lines)} of the {counted(count, 'matching record')} are shown."
        tattoo = _cite(tattoo.add(text, ctx.name, kind="result"), lines, ctx)
        return Outcome(tattoo.replace(answer=None), text)
    result = await in_background(lambda: run_query(query, source, structure_of(tattoo).records))
    text = f"{result.working}\nAnswer: {result.answer}"
    record_pass(ctx, "query", query.model_dump(mode="json", exclude_defaults=True), text, started)
    tattoo = _cite(tattoo.add(text, ctx.name, kind="result", status="supported"), result.cited, ctx)
    # A whole line is not yet an answer, and Python's wording would not keep a task's rules.
    if ctx.task.constraints or (result.cited and query.finding.measure in ("first", "last")):
        return Outcome(tattoo.replace(answer=None), text)
    return Outcome(tattoo.answered(text), text, attempt=True)


def _cite(tattoo: Tattoo, records: Sequence[Record], ctx: StepContext) -> Tattoo:
    for record in records:
        text = f"Line {record.line}: {shorten(record.text, 400)}"
        tattoo = tattoo.add(text, ctx.name, kind="line", status="supported", evidence=[record.ref])
    return tattoo


def record_pass(ctx: StepContext, name: str, arguments: dict[str, Any], text: str, started: float) -> None:
    """Note that every record was gone through."""
    whole, seconds = whole_refs(ctx.task.documents), time.perf_counter() - started
    ctx.record(ToolCall(name=name, arguments=arguments, text=text, evidence=whole, seconds=seconds))


def _findings(tattoo: Tattoo) -> dict[str, str]:
    return {
        "value": "\n".join(
            a.text for kind in ("structure", "line", "result") for a in tattoo.active if a.kind == kind
        )
    }


@reply_kind(name="from_records", answers=True, shows=_findings)
def read_answer(reply: str) -> str:
    return reply
