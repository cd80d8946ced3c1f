"""Which records a query's conditions keep."""

import operator
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from core.basics.errors import RunError
from core.protocols.task import Task
from core.text.strings import suggest
from tools.techniques.query.fields import Reader, field_reader, number_in
from tools.techniques.query.form import Condition
from tools.techniques.query.records import Record, read_records

Keeps = Callable[[Record], bool]

_ORDERS: dict[str, Callable[[Any, Any], bool]] = {
    ">": operator.gt,
    ">=": operator.ge,
    "<": operator.lt,
    "<=": operator.le,
}
_SORTABLE = (re.compile(r"\d{4}(?:[-/]\d\d|$)"), re.compile(r"\d\d:\d\d"))
_DIGIT = re.compile(r"\d")


@dataclass(frozen=True)
class Source:
    """A task's records."""

    task: Task
    columns: Sequence[str]

    def __iter__(self) -> Iterator[Record]:
        return read_records(self.task.documents)

    def reader(self, name: str) -> Reader:
        if read := field_reader(name, self.task.documents, self.columns):
            return read
        hint = suggest(name, self.columns) or "Write one such as 'word 3' or 'after port'."
        raise RunError(f"The query names the field '{name}', which the records lack.", hint)

    def matching(self, where: Sequence[Condition]) -> Iterator[Record]:
        """A condition whose field is still blank is left out."""
        tests: dict[object, list[Keeps]] = defaultdict(list)
        for at, condition in enumerate(where):
            if condition.field:  # No field equals two values at once, so those are alternatives.
                tests[condition.field if condition.test == "=" else at].append(self._test(condition))
        records = iter(self)
        for group in tests.values():
            records = filter(group[0] if len(group) == 1 else _any_of(group), records)
        return records

    def never_met(self, where: Sequence[Condition]) -> list[Condition]:
        """The conditions that ask for a value that no record has, or has only inside a longer word."""
        wanted = [one for one in where if one.field and one.value and one.test in ("has", "=")]
        return [one for one in wanted if not any(map(self._test(one, inside_words=False), self))]

    def can_order(self, condition: Condition) -> bool:
        """Besides numbers, only a date with its year first, or a time, sorts as its text does."""
        if condition.test not in _ORDERS:
            return True
        read = self.reader(condition.field)
        if self._compares_numbers(read, condition):
            return True
        forms = [form for form in _SORTABLE if form.match(condition.value)]
        return any(form.match(read(record)) for form in forms for record in self)

    def _compares_numbers(self, read: Reader, condition: Condition) -> bool:
        numbers = (number_in(read(record), self.task.locale) for record in self)
        return number_in(condition.value) is not None and any(one is not None for one in numbers)

    def _test(self, condition: Condition, *, inside_words: bool = True) -> Keeps:
        read, wanted, locale = self.reader(condition.field), condition.value.casefold(), self.task.locale
        if condition.test in ("has", "lacks"):
            holds = self._holding(read, wanted, inside_words)
            return holds if condition.test == "has" else lambda record: not holds(record)
        number = number_in(condition.value)
        compare: Callable[[Any, Any], bool] = _ORDERS.get(condition.test, operator.eq)

        def test(record: Record) -> bool:
            value = read(record)
            if number is not None and (found := number_in(value, locale)) is not None:
                return compare(found, number)
            if compare is operator.eq:
                return value.casefold() == wanted
            # Cut to the same length, a time on 3 May is neither before nor after the date itself.
            dated = any(form.match(value) and form.match(wanted) for form in _SORTABLE)
            return dated and compare(_figures(value[: len(wanted)]), _figures(wanted))

        if condition.test in _ORDERS:
            return test
        # A value that no cell equals is taken for a part of one, as a year is of a date.
        exact = not wanted or self._compares_numbers(read, condition) or any(map(test, self))
        equal = test if exact else self._holding(read, wanted, inside_words)
        return equal if condition.test == "=" else lambda record: not equal(record)

    def _holding(self, read: Reader, wanted: str, inside_words: bool) -> Keeps:
        """The strictest reading that a record meets: whole words, their starts, word by word, any text.

        So "install" is not found in "half-installed", nor 10.0.0.1 in 10.0.0.12, yet "fail" finds "failed".
        """
        words = [word for word in wanted.split() if word != "*"] or [wanted]
        phrase = r"\W+".join(r"\S+" if word == "*" else re.escape(word) for word in wanted.split())
        anywhere = rf"(?<!\d){phrase}(?!(?<=\d)\d)"
        readings = [[_whole(phrase)], [rf"(?<![a-z])(?<![a-z]-){anywhere}"]]
        readings += [[_whole(re.escape(word)) for word in words]] * (len(words) > 1) + [
            [anywhere]
        ] * inside_words
        tests = [_finds(read, max(words, key=len), patterns) for patterns in readings]
        return next((test for test in tests[:-1] if any(map(test, self))), tests[-1])


def _figures(moment: str) -> str:
    return "".join(_DIGIT.findall(moment))


def _whole(pattern: str) -> str:
    return rf"(?<!\w)(?<![^\W\d]-)(?<!\d[.:]){pattern}(?!\w|-[^\W\d]|\.\d)"


def _finds(read: Reader, word: str, patterns: list[str]) -> Keeps:
    searches = [re.compile(pattern).search for pattern in patterns]

    def test(record: Record) -> bool:
        text = read(record).casefold()
        return word in text and all(search(text) for search in searches)

    return test


def _any_of(tests: list[Keeps]) -> Keeps:
    return lambda record: any(test(record) for test in tests)
