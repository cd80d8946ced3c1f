"""What the technique keeps in the Tattoo: the records' structure, and the query as JSON to edit."""

from pydantic import ValidationError

from core.basics.errors import RunError
from core.basics.frozen import explain
from core.engine.scope import Scope
from core.memory.tattoo import Assertion, AssertionData, Tattoo
from tools.techniques.query.fields import Field
from tools.techniques.query.filters import Source
from tools.techniques.query.form import Query


class Structure(AssertionData):
    records: int = 0
    columns: tuple[str, ...] = ()
    numeric: tuple[str, ...] = ()


class Wish(AssertionData):
    """On a query: what the model called the fields that it wants, where the data has no such names."""

    measured: str = ""
    group: str = ""


class Prepared(AssertionData):
    """On a query."""

    fields: tuple[Field, ...] = ()
    """What its blanks may be filled with."""
    line: str = ""
    """A matching line of a log, in which to point at them."""
    narrowed: str = ""
    ran: str = ""
    """Its text when those fields were found, and when it was last run. An edit makes either out of date."""


def latest(tattoo: Tattoo, kind: str) -> Assertion | None:
    return next((a for a in reversed(tattoo.active) if a.kind == kind), None)


def structure_of(tattoo: Tattoo) -> Structure:
    return Structure.of(found) if (found := latest(tattoo, "structure")) else Structure()


def source_of(ctx: Scope) -> Source:
    return Source(ctx.task, structure_of(ctx.tattoo).columns)


def read_query(assertion: Assertion) -> Query:
    try:
        return Query.model_validate_json(assertion.text)
    except ValidationError as error:
        raise RunError(
            f"The query in {assertion.id} cannot be read: {explain(error)}.", "Edit it, then resume."
        ) from error


def narrowed_query(tattoo: Tattoo) -> tuple[Assertion, Query] | None:
    """The query that has been checked against the records, and is yet to be run."""
    found = latest(tattoo, "query")
    if found and Prepared.of(found).narrowed == found.text != Prepared.of(found).ran:
        return found, read_query(found)
    return None


def with_query(tattoo: Tattoo, assertion: Assertion, query: Query) -> Tattoo:
    return tattoo.change(assertion.id, text=query.text).annotate(assertion.id, Prepared(narrowed=query.text))


def without(tattoo: Tattoo, *kinds: str) -> Tattoo:
    for assertion in tattoo.active:
        if assertion.kind in kinds:
            tattoo = tattoo.change(assertion.id, status="retired", note="superseded")
    return tattoo
