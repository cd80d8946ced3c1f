"""A log as a table. Its fields are a view, so a query pays only for those that it uses."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

from core.tables.binary import literal, quoted, sql_path
from tools.tables import templates as shapes
from tools.tables.templates import Field, Template, find_fields, find_templates

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_COLOUR = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\(B)?")
_STAMPED = rf"^(?:\S.{{0,80}}?)?{shapes.STAMP}|^\W{{0,2}}(?:{shapes.LEVEL})\b"
_SAMPLE = 2_000
_TEMPLATES = 60
"""For each round. A later round looks at the lines that the earlier ones missed."""
_ROUNDS = 3


def cleaned(text: str) -> str:
    """Without colour codes, and the NUL bytes that rotation leaves."""
    text = text.replace("\0", "")
    return _COLOUR.sub("", text) if "\x1b" in text else text


def starts_entry(line: str) -> bool:
    return bool(re.match(_STAMPED, line))


def load_log(db: "DuckDBPyConnection", name: str, files: dict[str, Path]) -> tuple[list[str], dict[str, str]]:
    """Make the view `name` of files of clean text. Gives its templates, and notes on its columns."""
    rows = f"raw.{quoted(name)}"
    db.execute(f"CREATE TABLE {rows} (file VARCHAR, line_number BIGINT, line VARCHAR, kind SMALLINT)")
    for file, path in files.items():
        options = "columns = {line: 'VARCHAR'}, delim = '\x1b', quote = '', escape = '', header = false"
        lines = f"read_csv({sql_path(path)}, {options}, auto_detect = false, new_line = '\\n')"
        label = literal(file) if len(files) > 1 else "NULL"
        numbered = f"SELECT {label}, row_number() OVER (), line, NULL FROM {lines}"
        db.execute(f"INSERT INTO {rows} FROM ({numbered}) WHERE line[1] > ' ' OR trim(line, ' \t') != ''")
    sample = _unmatched(db, rows)
    start = _STAMPED if 20 * sum(map(starts_entry, sample)) > len(sample) else r"^\S"
    entries = [line for line in sample if re.match(start, line)]
    templates: list[Template] = []
    for turn in range(_ROUNDS):
        found = find_templates(line for line in sample if re.match(start, line))[:_TEMPLATES]
        cases = [f"WHEN {_matches(one)} THEN {kind}" for kind, one in enumerate(found, len(templates) + 1)]
        cases.append(f"WHEN NOT regexp_matches(line, {literal(start)}) THEN 0")
        db.execute(f"UPDATE {rows} SET kind = CASE {' '.join(cases)} END WHERE kind IS NULL")
        templates += found
        if turn + 1 == _ROUNDS or not (sample := _unmatched(db, rows)):
            break
    counts = dict(db.execute(f"SELECT kind, count(*) FROM {rows} GROUP BY kind").fetchall())
    columns = {"line": "line", "line_number": "line_number"} | ({"file": "file"} if len(files) > 1 else {})
    values = _opening_fields(entries)
    fields = find_fields(templates, [*columns, *values, "template", "entry", "trace"])
    values |= {one.name: _field(one, templates) for one in fields}
    columns |= {column: f"CASE WHEN kind IS DISTINCT FROM 0 THEN {sql} END" for column, sql in values.items()}
    columns["template"] = f"[{''.join(f'{literal(str(one))}, ' for one in templates)}''][nullif(kind, 0)]"
    source = rows
    if counts.get(0):
        db.execute(
            f"CREATE TABLE raw.{quoted(name + ' traces')} AS WITH run AS (FROM {rows} WHERE kind = 0),"
            f" head AS (SELECT file, line_number AS entry FROM {rows} WHERE kind IS DISTINCT FROM 0),"
            " owned AS (SELECT run.*, entry FROM run ASOF JOIN head"
            " ON coalesce(run.file, '') = coalesce(head.file, '') AND run.line_number > entry)"
            " SELECT file, line_number, entry, NULL AS trace FROM owned UNION ALL"
            " SELECT file, entry, entry, string_agg(line, '\n' ORDER BY line_number) FROM owned GROUP BY ALL"
        )
        traces = f"(SELECT file AS f, line_number AS n, entry, trace FROM raw.{quoted(name + ' traces')})"
        source = f"{rows} LEFT JOIN {traces} ON line_number = n AND file IS NOT DISTINCT FROM f"
        source += f" ORDER BY {rows}.rowid"
        columns |= {"entry": "coalesce(entry, line_number)", "trace": "trace"}
    chosen = ", ".join(f"{sql} AS {quoted(column)}" for column, sql in columns.items())
    db.execute(f"CREATE VIEW {quoted(name)} AS SELECT {chosen} FROM {source}")
    missed = f"is empty on {counts.get(None, 0):,} lines that fit no template; search `line` to count those"
    notes = dict.fromkeys([*(one.name for one in fields), "template"], missed) if None in counts else {}
    order = sorted(range(len(templates)), key=lambda kind: -counts.get(kind + 1, 0))
    return list(dict.fromkeys(str(templates[kind]) for kind in order if kind + 1 in counts)), notes


def _unmatched(db: "DuckDBPyConnection", rows: str) -> list[str]:
    """Lines from all over the log, and the same ones each time."""
    query = f"SELECT line FROM {rows} WHERE kind IS NULL ORDER BY hash(line_number), file LIMIT {_SAMPLE}"
    return [line for (line,) in db.execute(query).fetchall()]


def _matches(template: Template) -> str:
    rarest = max((word or "" for word in reversed(template.words)), key=len, default="")
    pattern = "^" + "".join(template.parts)
    return f"contains(line, {literal(rarest)}) AND regexp_matches(line, {literal(pattern)})"


def _taken(pattern: str, text: str = "line") -> str:
    return f"nullif(regexp_extract({text}, {literal(pattern)}, 1), '')"


def _opening_fields(lines: list[str]) -> dict[str, str]:
    """The time and the level are found without templates, so no line is missed."""

    def usual(pattern: str) -> bool:
        return 2 * sum(bool(re.search(pattern, line[:120])) for line in lines) > len(lines)

    fields = {}
    if usual(shapes.ISO_STAMP):
        fields["time"] = f"TRY_CAST(translate({_taken(f'({shapes.ISO_STAMP})')}, ',/', '.-') AS TIMESTAMP)"
    elif usual(shapes.WEB_STAMP):
        fields["time"] = f"try_strptime({_taken(f'({shapes.WEB_STAMP})')}, '%d/%b/%Y:%H:%M:%S')"
    elif usual(shapes.CLOCK):
        if usual(day := rf"({shapes.DAY}),? +{shapes.CLOCK}"):
            fields["day"] = _taken(day)
        fields["time"] = f"TRY_CAST(replace({_taken(f'({shapes.CLOCK})')}, ',', '.') AS TIME)"
    if any(re.search(level := rf"\b({shapes.LEVEL})\b", line) for line in lines):
        fields["level"] = _taken(level)
    return fields


def _slot(template: Template, place: int) -> str:
    """What stands before it is cut off first, since a long pattern with a group runs many times slower."""
    *before, slot, gap = template.parts[: 2 * place + 3]
    return _taken(f"^({slot}){gap}", f"regexp_replace(line, {literal('^' + ''.join(before))}, '')")


def _field(one: Field, templates: list[Template]) -> str:
    cases = (f"WHEN {templates.index(t) + 1} THEN {_slot(t, place)}" for t, place in one.places.items())
    text = f"CASE kind {' '.join(cases)} END"
    kind = "DECIMAL(18, 6)" if any("." in value for value in one.values) else "BIGINT"
    return f"TRY_CAST({text} AS {kind})" if one.numeric else text
