"""Reading a model's SQL as a query. A small model knows SQL far better than any form of ours.

The SQL is only parsed. Whatever does not fit the bounded form is left to a program.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import sqlglot
from sqlglot import exp

from core.basics.errors import UnusableReplyError
from tools.techniques.query.fields import LINE
from tools.techniques.query.form import (
    FINDINGS,
    MOST_CONDITIONS,
    MOST_TOP,
    Condition,
    Finding,
    Measure,
    Query,
    Test,
)
from tools.techniques.query.notes import Structure, Wish

_STATEMENT = re.compile(r"\bSELECT\b.*?(?=;\s*$|```|\Z)", re.IGNORECASE | re.DOTALL | re.MULTILINE)
_YEAR = re.compile(r"\d{4}(?:[-/]|$)")
_MEASURES: dict[type, Measure] = {
    exp.Count: "count",
    exp.Sum: "sum",
    exp.Avg: "average",
    exp.Max: "max",
    exp.Min: "min",
}
_TESTS: dict[type, Test] = {
    exp.Like: "has",
    exp.ILike: "has",
    exp.EQ: "=",
    exp.NEQ: "!=",
    exp.GT: ">",
    exp.GTE: ">=",
    exp.LT: "<",
    exp.LTE: "<=",
}
_OPPOSITES: dict[Test, Test] = {"has": "lacks", "=": "!="}
_NAMES = {finding: name for name, finding in FINDINGS.items()}
_CLAUSES = {"expressions", "from", "from_", "where", "group", "order", "limit", "distinct"}
_POSITION = "rowid"


class _NoFitError(Exception):
    """It is SQL, but more than a query can hold."""


@dataclass(frozen=True)
class _Outline:
    finding: Finding
    of: exp.Expr | None = None
    by: exp.Expr | None = None


def read_sql(reply: str, structure: Structure) -> tuple[Query, Wish]:
    """The query, and the model's own names for the fields that it leaves blank."""
    found = _STATEMENT.search(reply)
    try:
        select = sqlglot.parse_one(found[0], read="sqlite") if found else None
    except (sqlglot.errors.SqlglotError, RecursionError):
        select = None
    if not isinstance(select, exp.Query):
        raise UnusableReplyError("it was not one SELECT statement")
    try:
        return _query(select, structure)
    except _NoFitError:
        return Query(find="other"), Wish()


def _query(select: exp.Query, structure: Structure) -> tuple[Query, Wish]:
    if not isinstance(select, exp.Select) or any(v for k, v in select.args.items() if k not in _CLAUSES):
        raise _NoFitError
    if any(source.this.find(exp.Select) for source in select.find_all(exp.From)):
        raise _NoFitError
    tests = _where(select)
    extremes = {test: total for test in tests if (total := _extreme_in(test, tests))}
    outline = _outline(select, next(iter(extremes.values()), None), structure)
    plain = (test for test in tests if test not in extremes)
    stated = [one for test in plain for one in _conditions(test, structure)]
    conditions = tuple(dict.fromkeys((*stated, *_counted_cells(select, outline, structure))))
    if outline.finding not in _NAMES or len(conditions) > MOST_CONDITIONS:
        raise _NoFitError
    limit = _value(select.args["limit"].expression) if select.args.get("limit") else ""
    if outline.finding.measure in ("max", "min") and not outline.finding.order and limit not in ("", "1"):
        raise _NoFitError
    ranks = outline.finding.order in ("highest", "lowest") and limit.isdecimal() and len(limit) < 10
    query = Query(
        find=_NAMES[outline.finding],
        where=conditions,
        of=_column(outline.of, structure),
        by=_column(outline.by, structure),
        top=min(max(int(limit), 1), MOST_TOP) if ranks else 1,
    )
    return query, Wish(measured=_label(outline.of), group=_label(outline.by))


def _outline(select: exp.Select, extreme: exp.Expr | None, structure: Structure) -> _Outline:
    shown = [_unrounded(one.unalias()) for one in select.expressions]
    aliases = {one.alias.casefold(): part for one, part in zip(select.expressions, shown, strict=True)}

    def meant(part: exp.Expr) -> exp.Expr:
        return aliases.get(part.name.casefold(), part) if isinstance(part, exp.Column) else part

    totals = [part for part in shown if part.find(exp.AggFunc)]
    groups = [meant(one) for one in select.args["group"].expressions] if select.args.get("group") else []
    keys = [part for part in groups or shown if part not in totals and not part.is_star]
    if len(totals) > 1 or len(groups) > 1:
        raise _NoFitError
    key, total = next(iter(keys), None), next(iter(totals), extreme)
    if order := select.args.get("order"):
        rank, falling = _unrounded(meant(order.expressions[0].this)), order.expressions[0].args.get("desc")
        if rank.find(exp.AggFunc) and key:
            measure, of = _measure(rank)
            return _Outline(Finding(measure, "highest" if falling else "lowest"), of, key)
        if not total and rank.name.casefold() == _POSITION:
            return _Outline(Finding("last" if falling else "first"))
        if not total and select.args.get("limit"):
            total = (exp.Max if falling else exp.Min)(this=rank)
    if not total:
        return _Outline(Finding("values"), key) if len(keys) == 1 else _Outline(Finding("read"))
    measure, of = _measure(total)
    if measure in ("max", "min"):
        if (name := _column(of, structure)) and name not in structure.numeric:
            raise _NoFitError
        if key and key != of and not (groups and totals):
            return _Outline(Finding(measure, "highest" if measure == "max" else "lowest"), of, key)
    return _Outline(Finding(measure, "all"), of, key) if groups else _Outline(Finding(measure), of)


def _counted_cells(select: exp.Select, outline: _Outline, structure: Structure) -> list[Condition]:
    """COUNT(x) passes over the records whose x is empty."""
    names = [_column(count.this, structure) for count in select.find_all(exp.Count)]
    names = [name for name in names if name not in ("", LINE, _column(outline.by, structure))]
    if names and outline.finding.order == "lowest":  # As a filter, it would hide a group that counts 0.
        raise _NoFitError
    return [Condition(field=name, test="!=", value="") for name in names]


def _unrounded(part: exp.Expr) -> exp.Expr:
    return part.this if isinstance(part, exp.Round) else part


def _measure(total: exp.Expr) -> tuple[Measure, exp.Expr | None]:
    if type(total) not in _MEASURES or total.find(exp.Binary, exp.Case):
        raise _NoFitError
    measure = _MEASURES[type(total)]
    if isinstance(total.this, exp.Distinct):
        if measure != "count" or len(total.this.expressions) != 1:
            raise _NoFitError
        return "distinct", total.this.expressions[0]
    return measure, None if measure == "count" else total.this


def _where(select: exp.Select) -> list[exp.Expr]:
    return list(_conjuncts(where.this)) if (where := select.args.get("where")) else []


def _conjuncts(test: exp.Expr) -> Iterator[exp.Expr]:
    if isinstance(test := test.unnest(), exp.And):
        yield from _conjuncts(test.left)
        yield from _conjuncts(test.right)
    else:
        yield test


def _extreme_in(test: exp.Expr, tests: list[exp.Expr]) -> exp.Expr | None:
    """The MAX(x) of `x = (SELECT MAX(x) ...)`, if it is taken over the same records."""
    if not (isinstance(test, exp.EQ) and isinstance(inner := test.right.unnest(), exp.Select)):
        return None
    own = set(_where(inner))
    total = inner.expressions[0] if inner.expressions else None
    same = isinstance(total, exp.Max | exp.Min) and total.this == test.left and own == set(tests) - {test}
    return total if same else None


def _conditions(test: exp.Expr, structure: Structure) -> list[Condition]:
    test = test.unnest()
    if isinstance(test, exp.Not) or test.args.get("negate"):
        plain = test.this.unnest() if isinstance(test, exp.Not) else test.copy()
        plain.set("negate", None)
        if isinstance(plain, exp.Is) and not structure.columns:  # A log's made-up column is never empty.
            return []
        found = _conditions(plain, structure)
        if any(one.test not in _OPPOSITES for one in found):
            raise _NoFitError
        return [one.replace(test=_OPPOSITES[one.test]) for one in found]
    if isinstance(test, exp.Between):
        bounds: dict[Test, exp.Expr] = {">=": test.args["low"], "<=": test.args["high"]}
        return [_condition(test.this, sign, _value(bound), structure) for sign, bound in bounds.items()]
    if isinstance(test, exp.In):
        return _alternatives([_condition(test.this, "=", _value(v), structure) for v in test.expressions])
    if isinstance(test, exp.Or):
        return _alternatives([one for part in test.flatten() for one in _conditions(part, structure)])
    if isinstance(test, exp.Is) and isinstance(test.expression, exp.Null) and structure.columns:
        return [_condition(test.this, "=", "", structure)]
    if type(test) not in _TESTS:
        raise _NoFitError
    sign, value = _TESTS[type(test)], _value(test.expression)
    if sign == "has":
        value = " ".join(value.replace("%", " ").split())
    tests_emptiness = sign in ("=", "!=") and bool(structure.columns)
    return [_condition(test.this, sign, value, structure)] if value or tests_emptiness else []


def _alternatives(conditions: list[Condition]) -> list[Condition]:
    """A query takes only several values of one column as alternatives."""
    kinds = {(one.field, one.test) for one in conditions}
    if len(kinds) != 1 or (len(conditions) > 1 and conditions[0].test != "="):
        raise _NoFitError
    return conditions


def _condition(subject: exp.Expr, test: Test, value: str, structure: Structure) -> Condition:
    if not structure.columns:  # The model made the column up, so a value is looked for in the whole line.
        if test[0] in "<>":
            return Condition(field="", test=test, value=value)
        return Condition(test="has" if test in ("has", "=") else "lacks", value=value)
    columns = list(subject.find_all(exp.Column))
    # A date begins with its year, so that part of it needs no function.
    plain = isinstance(subject, exp.Column | exp.Lower | exp.Upper | exp.Cast) or _YEAR.match(value)
    if len(columns) != 1 or subject.find(exp.Binary) or not plain:
        raise _NoFitError
    if not (name := _column(columns[0], structure)):
        raise UnusableReplyError(f"there is no column '{columns[0].name}'")
    return Condition(field=name, test=test, value=value)


def _value(part: exp.Expr) -> str:
    if isinstance(part, exp.Literal) or (isinstance(part, exp.Column) and part.this.args.get("quoted")):
        return part.name.strip()
    if isinstance(part, exp.Boolean) or part.is_number:
        return part.sql().lower()
    raise _NoFitError


def _column(part: exp.Expr | None, structure: Structure) -> str:
    """Empty where the data has no such column, so that the model is asked to point at one."""
    if not isinstance(part, exp.Column):
        return ""
    known = {name.casefold(): name for name in (*[LINE] * bool(structure.columns), *structure.columns)}
    dotted = ".".join(one.name for one in part.parts)
    return known.get(dotted.casefold()) or known.get(part.name.casefold(), "")


def _label(part: exp.Expr | None) -> str:
    return "" if part is None else part.name.replace("_", " ") if isinstance(part, exp.Column) else part.sql()
