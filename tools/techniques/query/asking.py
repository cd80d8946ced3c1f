"""The model puts the question as SQL, from which Python fills in the query."""

from core.engine.context import Outcome, StepContext
from core.engine.scope import Scope
from core.memory.tattoo import Tattoo
from core.plugins.declare import condition, reply_kind
from tools.techniques.query.notes import Prepared, latest, structure_of, without


@condition
def is_table(tattoo: Tattoo) -> bool:
    return bool(structure_of(tattoo).columns)


@condition
def needs_query(ctx: Scope) -> bool:
    """There is none, or a person has changed something other than the query since it was run."""
    query = latest(ctx.tattoo, "query")
    return query is None or (ctx.progress.edited and Prepared.of(query).ran == query.text)


def _structure(tattoo: Tattoo) -> dict[str, str]:
    return {"value": found.text if (found := latest(tattoo, "structure")) else ""}


@reply_kind(name="query", shows=_structure, solves=True)
def read_plan(reply: str, ctx: StepContext, tattoo: Tattoo) -> Outcome:
    # The parser is slow to import, and the underscore keeps the registry from loading it at start-up.
    from tools.techniques.query._sql import read_sql

    query, wish = read_sql(reply, structure_of(tattoo))
    tattoo = without(tattoo, "query").add(query.text, ctx.name, kind="query", data=wish)
    return Outcome(tattoo, f"{reply.strip()}\n\n{query.text}")
