"""What a model is told of the tables: columns, a few values, joins, and cells like the question's words."""

import difflib
import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from core.tables.binary import literal, quoted
from core.text.strings import counted, shorten
from core.text.terms import tokenize
from tools.tables.engine import Database
from tools.tables.loading import Relation

_SAMPLE = 5_000
_SEARCHED = 200_000
_ALL_VALUES = 8
_TEMPLATES = 15
_ROOM = 6_000
"""Characters. Beyond them, tables and columns that the question does not touch are left out."""
_TYPES = {"VARCHAR": "TEXT", "BIGINT": "INT"}
_LONG = ("line", "template", "trace")

Place = tuple[str, str]
"""A table and one of its columns."""
Values = dict[str, Counter[str]]


@lru_cache(4)
def _samples(database: Database) -> dict[str, Values]:
    """For each table that is shown, the values in its first rows."""
    parts = {part for relation in database.relations if len(relation.parts) > 3 for part in relation.parts}
    samples = {}
    for relation in database.relations:
        if relation.name not in parts:
            first = f"FROM {quoted(relation.name)} LIMIT {_SAMPLE}"
            rows = database.ask(f"SELECT COLUMNS(*)::VARCHAR FROM ({first})")
            samples[relation.name] = {
                column: Counter(row[place] for row in rows if row[place] is not None)
                for place, column in enumerate(relation.columns)
            }
    return samples


@lru_cache(4)
def _reserved(database: Database) -> set[str]:
    keywords = database.ask("SELECT keyword_name, keyword_category FROM duckdb_keywords()")
    return {word for word, category in keywords if category in ("reserved", "type_function")}


def _name(database: Database, name: str) -> str:
    return name if name.isidentifier() and name.lower() not in _reserved(database) else quoted(name)


def schema_text(database: Database, question: str) -> str:
    """The same for every question, where it all fits, so that a server reads it once."""
    samples, asked = _samples(database), set(tokenize(question))
    shown = [relation for relation in database.relations if relation.name in samples]
    joins = joins_of(database)
    texts = {one.name: _table(database, one, list(one.columns), asked, joins) for one in shown}
    if sum(map(len, texts.values())) > _ROOM:

        def touched(relation: Relation, column: str) -> int:
            words = (relation.name, column, *list(samples[relation.name][column])[:_ALL_VALUES])
            return len(asked & set(tokenize(" ".join(map(_spaced, words)))))

        pairs = sorted(((one, c) for one in shown for c in one.columns), key=lambda pair: -touched(*pair))
        kept = {(one.name, column) for one, column in pairs[: _ROOM // 70]}
        touched_tables = {table for table, _ in kept}
        kept |= {end for pair in joins.items() for end in pair if end[0] in touched_tables}
        chosen = [(one, [c for c in one.columns if (one.name, c) in kept]) for one in shown]
        texts = {one.name: _table(database, one, columns, asked, joins) for one, columns in chosen if columns}
    return "\n".join(texts.values())


def _table(
    database: Database, relation: Relation, columns: list[str], asked: set[str], joins: dict[Place, Place]
) -> str:
    values, lines = _samples(database)[relation.name], []
    for column in columns:
        if relation.templates and column in ("template", "entry"):
            continue
        kind = relation.columns[column]
        remarks = [_examples(kind, values[column])]
        if not relation.templates:
            remarks.append(relation.column_notes.get(column, ""))
        elif column in _LONG:
            remarks = ["the stack trace" if column == "trace" else "the whole line"]
        remark = "; ".join(filter(None, remarks))
        kind = _TYPES.get(kind, "DECIMAL" if kind.startswith("DEC") else shorten(kind, 200))
        if key := joins.get((relation.name, column)):
            kind, remark = f"{kind} REFERENCES {_name(database, key[0])}({_name(database, key[1])})", ""
        lines.append(f"  {_name(database, column)} {kind}," + (f" -- {remark}" if remark else ""))
    about = f" -- all rows of {shorten(', '.join(relation.parts), 200)}" if relation.parts else ""
    lines = [f"CREATE TABLE {_name(database, relation.name)} ({about}", *lines, ");"]
    if relation.templates:
        rare = sorted(relation.templates[_TEMPLATES:], key=lambda one: -len(asked & set(tokenize(one))))
        rare = [one for one in rare[:4] if asked & set(tokenize(one))]
        size = counted(relation.rows, "line")
        lines.append(f"-- It is a log of {size}. The kinds of line, with <columns>:")
        lines += (f"-- {shorten(one, 200)}" for one in (*relation.templates[:_TEMPLATES], *rare))
    return "\n".join(lines)


def _examples(kind: str, found: Counter[str]) -> str:
    """All the values of a column that repeats a few short texts, and otherwise two."""
    some = [value for value, _ in found.most_common(_ALL_VALUES)]
    if re.match(r"DEC|DOU|FLO|\w*INT\b|INTEGER", kind):
        return ", ".join(some[:2])
    few = len(found) <= _ALL_VALUES < found.total() and len("".join(some)) <= 120
    return ", ".join(literal(shorten(value, 40)) for value in (some if few else some[:2]))


def _spaced(name: str) -> str:
    return re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", name)


@lru_cache(4)
def joins_of(database: Database) -> dict[Place, Place]:
    """For each column that refers to a key, that key."""
    logs = {relation.name for relation in database.relations if relation.templates}
    return dict(_joins({name: values for name, values in _samples(database).items() if name not in logs}))


def _joins(samples: dict[str, Values]) -> Iterator[tuple[Place, Place]]:
    """A column joins a key that holds its values. Small numbers fit any key, so names must agree too."""
    columns = [
        (table, column, {value.removesuffix(".0") for value in found}, 1 < len(found) == found.total())
        for table, values in samples.items()
        for column, found in values.items()
    ]
    seen = set()
    for table, column, values, _ in columns:
        words, ranked = set(tokenize(_spaced(column))), []
        for other, key, known, is_key in columns:
            if other == table or not is_key or samples[other].keys() == samples[table].keys():
                continue
            owner, own = set(tokenize(_spaced(other))), set(tokenize(_spaced(key)))
            keyed = key == next(iter(samples[other])) or bool(own & {"id", "key", "code", "no"})
            alike = column.lower() == key.lower() != "id"
            named = keyed * (alike + bool(words & owner) * (1 + ("id" in own)))
            telling = len(values) > 2 and not any(re.fullmatch(r"[-\d.: ]+", value) for value in values)
            share = len(values & known) / max(len(values), 1)
            if (share >= 0.8 and (named or telling)) or (share and named and len(known) == _SAMPLE):
                ranked.append((named, -len(owner), -len(known), other, key))
        if ranked and (pair := frozenset(((table, column), max(ranked)[3:]))) not in seen:
            seen.add(pair)
            yield (table, column), max(ranked)[3:]


@lru_cache(4)
def _cells(database: Database) -> list[tuple[str, str, str, frozenset[str]]]:
    """Short texts, each with its table, column and words."""
    found = []
    for relation in database.relations:
        for column, sample in _samples(database).get(relation.name, {}).items():
            if relation.columns[column] != "VARCHAR" or (relation.templates and column in _LONG):
                continue
            values = list(sample)
            if relation.rows > _SAMPLE and not relation.templates and 2 * len(sample) < _SAMPLE:
                rows = f"(SELECT {quoted(column)} AS v FROM {quoted(relation.name)} LIMIT {_SEARCHED})"
                distinct = database.ask(f"SELECT DISTINCT v FROM {rows} WHERE v > '' ORDER BY v")
                values = [v for (v,) in distinct]
            short = (value for value in values[:_SAMPLE] if len(value) <= 60)
            found += [(relation.name, column, value, frozenset(tokenize(value))) for value in short]
    return found


def _phrases(database: Database, asked: set[str]) -> list[str]:
    """The fixed words of a log's templates that share the most with the question."""
    shared: dict[str, int] = {}
    for template in (one for relation in database.relations for one in relation.templates):
        for phrase in re.split(r"<[^<>]*>|\*", template):
            words = [word for word in re.finditer(r"\w{4,}", phrase) if asked & set(tokenize(word[0]))]
            if words:
                shared[phrase[words[0].start() : words[-1].end()]] = len(words)
    best = [phrase for phrase, count in shared.items() if count == max(shared.values())]
    return [f"line LIKE {literal(f'%{phrase}%')}" for phrase in best[:2]]


def resembling(database: Database, question: str) -> list[str]:
    """Cells whose words the question has, if only nearly, each as a condition."""
    cells, asked = _cells(database), set(tokenize(question))
    vocabulary = {word for *_, words in cells for word in words if word.isalpha()}
    for word in [word for word in asked - vocabulary if len(word) > 4][:20]:
        asked.update(difflib.get_close_matches(word, [v for v in vocabulary if v[0] == word[0]], 1, 0.85))
    found = [cell for cell in cells if cell[3] and 3 * len(cell[3] & asked) >= 2 * len(cell[3])]
    found.sort(key=lambda cell: (cell[2].lower() not in question.lower(), -len(cell[3] & asked)))
    several = len(database.relations) > 1
    return _phrases(database, asked) + [
        f"{_name(database, table) + '.' if several else ''}{_name(database, column)} = {literal(value)}"
        for table, column, value, _ in found[:5]
    ]
