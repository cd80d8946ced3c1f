"""The fields of a record, by names that say how to find them.

A table's fields are its columns. A log's are `word 3`, `after port` and `before failed`. Both have `line` and
`file`, and parts of a field such as `hour in line` or `month in date`.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal

from core.basics.frozen import Frozen
from core.text.document import Document
from core.text.numbers import read_numbers
from core.text.strings import shorten
from tools.techniques.query.records import Record
from tools.techniques.query.templates import Template, find_templates, words_of

Reader = Callable[[Record], str]

LINE, FILE = "line", "file"
_PARTS = {
    "year": re.compile(r"(\d{4})[-/]\d\d[-/]\d\d"),
    "month": re.compile(r"(\d{4}[-/]\d\d)[-/]\d\d"),
    "day": re.compile(
        r"(\d{4}[-/]\d\d[-/]\d\d|\d\d?[-/.]\w{2,3}[-/.]\d{4}|\b[A-Z][a-z]{2} +\d\d?(?= \d\d:))"
    ),
    "hour": re.compile(r"(?<!\d)(\d\d):\d\d:\d\d(?![:\d])|\d[ T](\d\d):\d\d"),
    "IP address": re.compile(r"(?<![\d.])(\d{1,3}(?:\.\d{1,3}){3})(?!\.?\d)"),
}
_SLOT = re.compile(r"word ([1-9]\d?)|(after|before) (\S+)")
_PLAIN_NUMBER = re.compile(r"[-+]?\d{1,30}(?:\.\d{1,30})?(?:[eE][-+]?\d{1,2})?")
# Separators other than the last stand before three digits, which an address or a version seldom has.
_QUANTITY = re.compile(r"[-+(]?[^\w\s]?[-+]?\d{1,30}(?:[.,' ]\d{3}){0,9}(?:[.,]\d{1,30})? ?[^\d\s]{0,6}")
_MOST_SLOTS = 10
_MOST_COLUMNS = 60
_LEADING_COLUMNS = 2


class Field(Frozen):
    name: str
    examples: tuple[str, ...]
    numeric: bool
    part: bool = False
    """It is a part of another field, such as the hour of a time."""
    shown: str = ""
    """Its value in the one line of a log that the model is shown."""


def field_reader(name: str, documents: Sequence[Document], columns: Sequence[str] = ()) -> Reader | None:
    """What gives a record's value, or an empty one. None if there is no such field."""
    if name in columns:
        return lambda record: (record.cells or {}).get(name, "")
    if name == LINE:
        return lambda record: record.text
    if name == FILE:
        return lambda record: documents[record.document - 1].name
    part, _, whole = name.partition(" in ")
    if part in _PARTS and (read := field_reader(whole, documents, columns)):
        search = _PARTS[part].search
        return lambda record: found[found.lastindex or 0] if (found := search(read(record))) else ""
    if columns or not _SLOT.fullmatch(name):
        return None
    find = _locator(name)

    def slot(record: Record) -> str:
        words = words_of(record.text)
        return "" if (place := find(words)) is None else words[place]

    return slot


def number_in(value: str, locale: str = "") -> Decimal | None:
    """A value that is one number, with or without a sign of currency or a short unit."""
    if _PLAIN_NUMBER.fullmatch(value) and not (locale and "." in value):
        return Decimal(value)
    if not _QUANTITY.fullmatch(value) or _PARTS["IP address"].fullmatch(value):
        return None
    if len(numbers := read_numbers(value, locale, prose=True)) == 1:
        return Decimal(numbers[0].value.numerator) / numbers[0].value.denominator
    return None


def columns_of(sample: Sequence[Record]) -> list[str]:
    return list(dict.fromkeys(name for record in sample for name in record.cells or ()))


def offered_fields(
    matching: Sequence[Record], sample: Sequence[Record], documents: Sequence[Document], locale: str
) -> list[Field]:
    """The fields that vary, with examples from the matching records. `sample` is of all records."""
    columns = columns_of(sample)[:_MOST_COLUMNS]
    parts = [f"{part} in {whole}" for whole in columns or [LINE] for part in _PARTS]
    # Of two names for the same values the first is kept, and "day" says more than "word 1".
    names = [*columns, *parts] if columns else [*parts, *_slots(matching, sample)]
    fields, seen = [], set()
    for name in (*names, *[FILE] * (FILE not in columns)):
        read = field_reader(name, documents, columns)
        assert read
        values = tuple(map(read, matching))
        varies = len({*values, *map(read, sample)} - {""}) > 1
        if name in columns or (varies and any(values) and values not in seen):
            seen.add(values)
            common = [value for value, _ in Counter(filter(None, values)).most_common(20)]
            numeric = 2 * sum(number_in(value, locale) is not None for value in common) > len(common)
            examples = tuple(shorten(value, 40) for value in common[:8])
            fields.append(Field(name=name, examples=examples, numeric=numeric, part=name in parts))
    return fields


def in_one_line(
    fields: Sequence[Field], matching: Sequence[Record], documents: Sequence[Document]
) -> tuple[str, list[Field]]:
    """A line of the commonest template, and the fields with their values in it."""
    words = find_templates(words_of(record.text) for record in matching)[0].lines[0]
    record = next(record for record in matching if words_of(record.text) == words)
    readers = [(field, field_reader(field.name, documents)) for field in fields]
    shown = [field.replace(shown=shorten(read(record), 40)) for field, read in readers if read]
    return shorten(record.text, 300), shown


def _locator(name: str) -> Callable[[Sequence[str | None]], int | None]:
    """What finds a slot's place among the words of a line or a template."""
    match = _SLOT.fullmatch(name)
    assert match
    number, side, anchor = match.groups()

    def find(words: Sequence[str | None]) -> int | None:
        if number:
            place = int(number) - 1
        else:
            place = words.index(anchor) + (1 if side == "after" else -1) if anchor in words else -1
        return place if 0 <= place < len(words) else None

    return find


def _slots(matching: Sequence[Record], sample: Sequence[Record]) -> list[str]:
    """Names that between them reach the slots of the matching lines. One name serves many templates."""
    lines = [words_of(record.text) for record in matching]
    own = set(map(id, lines))
    # Whether a word varies is judged on the whole log, as a filter may leave only one value of it.
    templates = find_templates([*lines, *(words_of(record.text) for record in sample)])
    templates = [Template(one.words, [line for line in one.lines if id(line) in own]) for one in templates]
    templates = sorted((one for one in templates if one.lines), key=lambda one: -len(one.lines))[:30]
    reach = {
        name: {(at, place) for at, one in enumerate(templates) if (place := find(one.words)) is not None}
        for name, find in ((name, _locator(name)) for name in dict.fromkeys(_candidates(templates)))
    }
    chosen = _leading_columns(templates)
    covered = {hit for name in chosen for hit in reach.get(name, ())}
    while reach and len(chosen) < _MOST_SLOTS + _LEADING_COLUMNS:
        worth = {name: _worth(hits, covered, templates) for name, hits in reach.items()}
        if worth[best := max(worth, key=lambda name: worth[name])] <= 0:
            break
        chosen.append(best)
        covered |= reach.pop(best)
    return list(dict.fromkeys(chosen))


def _candidates(templates: Sequence[Template]) -> Iterator[str]:
    """In the order of preference: the word before a value most often says what it is."""
    slots = [(one.words, at) for one in templates for at, word in enumerate(one.words) if word is None]
    named = [(words[at - 1], "after") for words, at in slots if at]
    yield from (f"{side} {word}" for word, side in named if word and word[0].isalpha())
    yield from (f"word {at + 1}" for _, at in slots)
    yield from (f"before {words[at + 1]}" for words, at in slots if at + 1 < len(words) and words[at + 1])


def _leading_columns(templates: Sequence[Template]) -> list[str]:
    """The first places where templates differ from each other hold a level, a source or an action."""
    places = range(max((len(one.words) for one in templates), default=0))
    fixed = {at: {one.words[at] for one in templates if at < len(one.words)} - {None} for at in places}
    return [f"word {at + 1}" for at in places if len(fixed[at]) > 1][:_LEADING_COLUMNS]


def _worth(hits: set[tuple[int, int]], covered: set[tuple[int, int]], templates: Sequence[Template]) -> int:
    """The lines in which a name newly finds one kind of value, less those in which it finds another."""
    kinds: Counter[str] = Counter()
    for at, place in sorted(hits):
        one = templates[at]
        taken = one.words[place] is not None or (at, place) in covered
        kinds["" if taken else _kind(one.lines[0][place])] += len(one.lines)
    best = max((count for kind, count in kinds.items() if kind), default=0)
    return 2 * best - kinds.total()


def _kind(value: str) -> str:
    return "number" if value.isdigit() else "word" if value[0].isalpha() else "other"
