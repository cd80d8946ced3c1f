"""The model writes SQL and DuckDB runs it. An error, or a filter that matches nothing, goes back."""

import re
import time
from typing import Any

from core.basics.errors import InputError, RunError, ToolError, UnusableReplyError
from core.basics.threads import in_background
from core.engine.context import Outcome, StepContext
from core.engine.scope import Scope
from core.events.tool_call import ToolCall
from core.plugins.declare import check, condition, flow, reply_kind, switch
from core.plugins.parts import Done
from core.protocols.task import Task
from core.text.json_data import record_of
from core.text.json_reader import read_object
from tools.tables import only_tables
from tools.tables.tool import SQL, cell_text, rendered, tool_result
from tools.techniques.query.state import Query

QUERY_TRIES = switch("query_tries", 3, ge=1, le=10)
_DECLINED = "This is not a question for SQL."
_FENCED = re.compile(r"```(?:\w*\n|sql )?(.+?)(?:```|$)", re.DOTALL | re.IGNORECASE)
_START = re.compile(r"^\W*?(?=(SELECT|WITH|FROM)\s)|(?=SELECT\s)", re.MULTILINE)


@flow
def sql_until_it_runs(
    query: Query, ctx: Scope, settings: Any, ran: tuple[str, ...], edited: bool
) -> str | Done:
    if not ctx.task.documents:
        return Done() if ran else "plain"
    if query.sql and query.sql != query.ran:
        return "run"
    if not query.tables or (edited and not ran):
        return "survey"
    if query.declined:
        return Done(why=_DECLINED)
    if query.result and not query.problem:
        form = ctx.recipe.answer
        to_word = (ctx.task.constraints or form.json_schema or form.labels) and not query.by_hand
        return "reader" if to_word and "reader" not in ran else Done()
    if query.by_hand or query.tries >= settings.query_tries:
        return Done(failed=True, why=f"No query could be run. {query.problem}", reason="query_failed")
    return "writer"


@condition
def has_prose(task: Task) -> bool:
    """The documents hold more than tables and logs."""
    return not only_tables(task.documents)


@check
async def survey_tables(ctx: StepContext) -> Outcome:
    from tools.tables.describing import resembling, schema_text
    from tools.tables.engine import NO_TABLE, database_for

    def survey() -> Query:
        database = database_for(ctx.task.documents)
        return Query(tables=schema_text(database, ctx.goal), cells=tuple(resembling(database, ctx.goal)))

    try:
        query = await in_background(survey)
    except InputError as error:
        if error.cause != NO_TABLE or not ctx.switch("ask_first"):
            raise RunError(error.cause, error.hint) from None
        query = Query(tables=NO_TABLE, declined=True)
    return Outcome(ctx.tattoo.keep(query), "\n".join((query.tables, *query.cells)))


def _shown(query: Query, ctx: StepContext) -> dict[str, str]:
    question = ctx.goal + (f"\nThe data has: {'; '.join(query.cells)}" if query.cells else "")
    if query.problem:
        # At first a query that did not run is not shown, since the model would copy it.
        shown = query.sql and (query.sql == query.doubted or query.tries > 1)
        last = f"Mend this query: {query.sql}" if shown else "Your last query failed."
        question += f"\n\n{last}\n{query.problem}"
    return {"value": query.tables, "question": question}


def _unusable(query: Query, ctx: Scope) -> Query:
    last = query.tries + 1 >= ctx.switch("query_tries") and query.doubted
    return query.replace(tries=query.tries + 1, problem="The reply held no SQL.", sql=last or "", ran=None)


def _kinds(query: Query, ctx: Scope) -> list[str]:
    """Only its first reply may decline, and not where SQL is the one way to know anything of the files."""
    documents = ctx.task.documents
    too_long = any(one.file for one in documents) or not ctx.state.setup.fits()
    unseen = too_long and only_tables(documents) and not ctx.tattoo.memory
    others = ["writing", *["not in the tables"] * has_prose(ctx.task)]
    return ["question", *(others if ctx.switch("ask_first") and not (query.tries or unseen) else ())]


def _schema(query: Query, ctx: Scope) -> dict[str, Any]:
    return record_of({"kind": {"type": "string", "enum": _kinds(query, ctx)}, "sql": {"type": "string"}})


@reply_kind(name="sql", schema=_schema, shows=_shown, unusable=_unusable)
def read_sql(reply: str, query: Query, ctx: StepContext) -> Outcome:
    """A server that holds no reply to a schema may give bare SQL."""
    said = read_object(reply, ("sql",)) or {"sql": reply}
    if said.get("kind") in _kinds(query, ctx)[1:]:
        return Outcome(ctx.tattoo.keep(query.replace(declined=True)), _DECLINED)
    text = found[1] if (found := _FENCED.search(text := str(said.get("sql")))) else text
    if not (start := _START.search(text) or re.search(r"(?i)(?=select\s)", text)):
        raise UnusableReplyError("it held no SELECT")
    sql = text[start.end() :].strip().rstrip(";`")
    return Outcome(ctx.tattoo.keep(query.replace(sql=sql, ran=None, tries=query.tries + 1)), sql)


@check
async def run_sql(ctx: StepContext, query: Query) -> Outcome:
    from tools.tables.doubts import doubt_of, tie
    from tools.tables.engine import database_for

    started, call = time.perf_counter(), ToolCall(name=SQL.name, arguments={"query": query.sql})
    final = query.by_hand or query.tries >= ctx.switch("query_tries")
    query, tattoo = query.replace(ran=query.sql, result=""), ctx.tattoo.replace(answer=None)
    try:
        database = await in_background(lambda: database_for(ctx.task.documents))
        result = await in_background(lambda: database.run(query.sql))
    except ToolError as error:
        ctx.record(call.replace(error=error.cause, hint=error.hint, seconds=time.perf_counter() - started))
        sql = query.doubted if final and query.doubted and not query.by_hand else query.sql
        return Outcome(tattoo.keep(query.replace(problem=str(error), sql=sql)), str(error))
    except InputError as error:
        raise RunError(error.cause, error.hint) from None
    doubt = await in_background(lambda: doubt_of(database, result))
    result.notes += filter(None, [doubt, await in_background(lambda: tie(database, result))])
    shown, seconds = tool_result(result, database, ctx.task.documents), time.perf_counter() - started
    ctx.record(call.replace(result=shown.data, text=shown.text, evidence=shown.evidence, seconds=seconds))
    if doubt and not (final or query.doubted):
        return Outcome(tattoo.keep(query.replace(problem=doubt, doubted=query.sql)), doubt)
    rows = result.rows
    # The answer comes last, where a reader of the terminal and a scorer look for it.
    table = "" if len(rows) == 1 == len(rows[0]) else rendered(result.columns, rows)
    answer = f"Answer: {', '.join(cell_text(cell) or 'none' for cell in rows[0])}" if len(rows) == 1 else ""
    text = "\n\n".join(filter(None, (f"Query: {query.sql}", "\n".join(result.notes), table, answer)))
    return Outcome(tattoo.keep(query.replace(problem="", result=text)).answered(text), text, attempt=True)


def _result(query: Query) -> dict[str, str]:
    return {"value": query.result}


@reply_kind(answers=True, shows=_result)
def from_rows(reply: str) -> str:
    return reply
