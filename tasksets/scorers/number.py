"""A number, compared exactly or within a tolerance."""

import re
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise
from typing import Any, Literal

from pydantic import Field, field_validator

from core.protocols.task import Score, Task
from core.text.answers import main_clause, numbers_in, offered_numbers, plain, stated_answer
from core.text.measure import occurrences
from core.text.numbers import Number, in_digits, number_text, read_numbers
from core.text.units import MONEY, Unit, unit_after, unit_named, unit_of
from tasksets.scorers.equivalence import equivalent
from tasksets.scorers.formulas import latex, spans, symbolic, trimmed
from tasksets.scorers.reading import HedgeError, ReadGold, UnclearError, conclusion, strays, verdict
from tasksets.scorers.vocabulary import is_about_another, new_words

# A fraction such as 1/3 has no exact decimal form, so four correct places are enough.
_ROUNDING = Fraction(1, 20_000)
_MOST_CANDIDATES = 4
_BOUND_BEFORE = re.compile(
    r"(?i)(\b(?:than|at (?:least|most)|up to|over|under|above|below|exceeds?|almost|nearly)|[<>≤≥]=?"
    r"|\\[lg]eq?) ?[$€£]?$"
)
_BOUND_AFTER = re.compile(
    r"(?i)(?: \w+)?,? (?:or|and) (?:more|less|fewer|higher|lower|above|below|over|up)\b"
    r"|,? at (?:most|least)\b|\+(?! ?\w)"
)
_ASKS_BOUND = re.compile(r"(?i)\b(?:at (?:least|most)|m(?:in|ax)imum|fewest|largest|smallest|greatest)\b")
_ASKS_PERCENT = re.compile(
    r"(?i)(?<!\d )\b(?:per ?cent|pro[zc]ent|po\w{1,2} ?cent|por ciento)|(?<![\d ]) ?\\?%"
)
_ASKS_SCALE = re.compile(r"(?i)\b(?:how many|in) (dozen|hundred|thousand|million|billion)")
_ANNOUNCES = re.compile(r"(?i)\b(?:is|be|are|or|to|not|answer:?) $")


@lru_cache(maxsize=16)
def quantity(text: str, locale: str = "") -> tuple[Fraction, str] | None:
    """A gold answer as a number and its unit, if it is no more. 007, 3rd, 4x and 5 March are not."""
    if re.fullmatch(r"[1-9][0-9]{0,99}", text):  # Most are, and the full reading is slow over a long file.
        return Fraction(int(text)), ""
    text = plain(text[:200], exact=True).strip().removesuffix(".")
    text = text.strip("$ ") if text.count("$") == 2 else text
    numbers = read_numbers(text, locale, prose=True)
    if len(numbers) != 1 or re.match(r"\W*0\d|\d+[KMB]$", text):
        return None
    (number,) = numbers
    before, after = text[: number.start].strip("+ "), text[number.end :]
    if not re.fullmatch("[$€£¥₩]?", before) or (number.spelt and (after or not text[1:].islower())):
        return None
    if unit_named(after.strip()):
        return number.value, after.strip()
    counted = re.fullmatch(r"(?: (?![ap]m\b|pi\b)[a-z/]{2,}){0,2}", after)
    return (number.value, before if unit_named(before) else "") if counted else None


def _in_digits(reply: str, task: Task) -> str:
    """Number words are rewritten where they can be the answer, and not as in "the two of them have 12"."""
    text = plain(reply, exact=True)
    if scale := _ASKS_SCALE.search(task.prompt):
        text = re.sub(rf"(?<=\w) {scale[1]}s?\b", "", text)
    numbers = read_numbers(text, task.locale, prose=True)
    given = set(numbers_in(task.prompt, task.locale))
    in_figures = any(not number.spelt and number.value not in given for number in numbers)

    def counts(number: Number) -> bool:
        minor = in_figures or (number.value == 1 and len(numbers) > 1)
        announced = _ANNOUNCES.search(text, max(number.start - 10, 0), number.start)
        return not (number.spelt and minor) or bool(announced) or text.startswith(" or ", number.end)

    text = symbolic(in_digits(text, filter(counts, numbers)))
    # Brackets that touch a term, as in 3(x + 1), are no aside.
    return re.sub(r"(?<=[\d√^])\(([^()]{1,80})\)", r"{\1}", text)


def _added_up(clause: str) -> str:
    """With "2 hours and 30 minutes" as one quantity."""
    for one, other in pairwise(read_numbers(clause)):
        large, small = unit_after(clause, one.end), unit_after(clause, other.end)
        if not (large and small and clause[large[1] : other.start] in (" ", " and ")):
            continue
        part = small[0].convert(other.value, large[0])
        if part is not None and small[0].size < large[0].size:
            total = number_text(one.value + part)
            return clause[: one.start] + total + clause[one.end : large[1]] + clause[small[1] :]
    return clause


def _numerals(text: str) -> list[str]:
    return [text[number.start : number.end] for number in read_numbers(text)]


def _offered(clause: str, task: Task) -> list[Number]:
    """In "105 pens, 15 in each box", the answer comes first and the task's own numbers follow."""
    offered, numbers = offered_numbers(clause), read_numbers(clause)
    if len(offered) == 1 and numbers[0].start <= 1 and not re.search(r"[=:]|\b(?:is|are)\b", clause):
        given = numbers_in(task.prompt, task.locale)
        if [number for number in numbers if number.value not in given] == numbers[:1]:
            return numbers[:1]
    return offered


def _formula(clause: str, number: Number, prompt: str) -> str:
    """The expression that the number is a part of, such as 3π or 4x. Nothing if it stands alone."""
    start, end = next((span for span in spans(clause) if span[0] < number.end <= span[1]), (0, 0))
    if (unit := unit_after(clause, number.end)) and not _is_variable(clause, number, unit[1], prompt):
        end = number.end
    before = re.split(r"[=≈,]|\\approx", clause[start : number.start])[-1]
    after = re.split(r"[=≈,]|\\approx| \(", clause[number.end : end])[0]
    joined = re.search(r"[^\W\d_]|[√^]|!\{|\d\W*[-+*/×·÷:]|[-+*/×·÷:]\W*\d", f"{before} {after}")
    return trimmed(before + clause[number.start : number.end] + after) if joined else ""


def _is_variable(clause: str, number: Number, end: int, prompt: str) -> bool:
    """4t is four tonnes, unless the task has a t of its own."""
    letter = clause[number.end : end]
    alone = rf"(?<!\d )(?<![\w'’/]){letter}\b"
    return len(letter) == 1 and letter.isalpha() and bool(re.search(alone, prompt))


class NumberGold(ReadGold):
    kind: Literal["number"] = "number"
    value: str | int | float | Fraction
    """Kept as exact text, whichever way it is given."""
    tolerance: float = Field(default=0, ge=0)
    """The largest absolute difference that passes."""
    unit: str = ""
    """An answer in another unit is converted, and one with no unit is taken as it is."""

    @field_validator("value", mode="before")
    @classmethod
    def _exact(cls, value: Any) -> str:
        numbers = [value] if isinstance(value, Fraction) else numbers_in(str(value))
        if len(numbers) != 1:
            raise ValueError(f"{str(value)[:40]!r} is not one number")
        return number_text(numbers[0])

    @field_validator("unit")
    @classmethod
    def _known(cls, unit: str) -> str:
        if unit and not unit_named(unit):
            raise ValueError(f"{unit!r} is not a known unit")
        return unit

    @property
    def number(self) -> Fraction:
        return Fraction(self.value)

    def accepts(self, number: Fraction) -> bool:
        slack = Fraction(str(self.tolerance)) or (_ROUNDING if "/" in str(self.value) else 0)
        return abs(number - self.number) <= slack

    def read(self, answer: str, task: Task) -> Score:
        said, doubt = conclusion(_in_digits(answer, task), task.prompt, _numerals, working=True)
        clause = main_clause(said)
        doubt = doubt or strays(said.partition(", which ")[0], task.prompt)
        if is_about_another(said, task.prompt):
            doubt = doubt or "It is said of another than the question asks about."
        clause = _added_up(clause) if self.unit else clause
        given, matches = [], []
        for number in _offered(clause, task)[:_MOST_CANDIDATES]:
            bound = _BOUND_BEFORE.search(clause, max(number.start - 12, 0), number.start)
            if (bound or _BOUND_AFTER.match(clause, number.end)) and not _ASKS_BOUND.search(task.prompt):
                raise HedgeError("The reply gives a bound.")
            if formula := _formula(clause, number, task.prompt):
                given.append(formula)
                matches.append(equivalent(str(self.value), latex(formula)))
            else:
                unit = unit_after(clause, number.end)
                given.append(clause[number.start : unit[1] if unit else number.end])
                matches.append(self._matches(number.value, unit_of(clause, number.start, number.end), task))
                if "/" in clause[number.start : number.end] and not (self.tolerance or unit):
                    matches[-1] = matches[-1] and number.value in (self.number, self.number / 100)
                self._check_marks(number.value, answer, task)
                if unit and re.fullmatch(r"[$€£][\d.]+[mb]", clause[number.start - 1 : unit[1]]):
                    raise UnclearError(f"{given[-1]} may be millions.")
        if matches == [False] and new_words(answer, task.prompt) and not stated_answer(answer):
            values = set(numbers_in(given[0]))
            if values <= set(numbers_in(task.prompt, task.locale)) or self.number in numbers_in(answer):
                doubt = doubt or "It may be a number met on the way."
        return verdict(matches, given, f"{self.value} {self.unit}".strip(), said, doubt)

    @property
    def form(self) -> str:
        return (
            "a number in digits, with its unit. None at all is 0. Put a minus sign before it if the reply "
            "says the opposite of what is asked for, such as a fall for a rise"
        )

    def offers(self, picked: str, answer: str, task: Task) -> bool:
        """A zero may be in any words. A sign that only the model saw may fail a reply, but not pass it."""
        given, held = (
            {number.value for number in read_numbers(plain(text, exact=True), task.locale, prose=True)}
            for text in (picked, answer)
        )
        return all(one in held | {0} or (-one in held and not self.accepts(one)) for one in given)

    def _matches(self, value: Fraction, unit: Unit | None, task: Task) -> bool | None:
        wanted = unit_named(self.unit)
        if unit and not wanted and unit.kind == "percent":
            if _ASKS_PERCENT.search(task.prompt) and self.accepts(value):
                return True
            return self.accepts(value / 100) or (None if self.accepts(value) and abs(value) >= 1 else False)
        if wanted and not unit and wanted.kind == "percent":
            return self.accepts(value) or self.accepts(value * 100)
        # "Degrees" may be of any scale, and "pounds" and "cents" of any currency.
        if not (wanted and unit) or _may_be(unit, wanted) or _may_be(wanted, unit):
            return self.accepts(value)
        converted = unit.convert(value, wanted)
        return converted is not None and self.accepts(converted)

    def _check_marks(self, value: Fraction, answer: str, task: Task) -> None:
        """With no locale, 12.500 is twelve and a half, which a reply in German does not mean."""
        if not task.locale and value and value * 1000 == self.number and value < 1000 <= self.number:
            written = f"{float(value):.3f}"
            if written in answer and occurrences(written, answer):
                raise UnclearError(f"{written} depends on the locale, which --locale sets.")

    def example(self) -> str:
        return str(self.value)

    def near_misses(self) -> list[str]:
        off = number_text(self.number + 1 + 2 * Fraction(str(self.tolerance)))
        return [off, f"{self.value} or {off}", f"First I get {self.value}. The answer is {off}."]


def _may_be(unit: Unit, other: Unit) -> bool:
    if unit == unit_named("degrees"):
        return other.kind == "temperature"
    if unit == unit_named("pounds"):
        return other == unit_named("£")
    # "$18 a day" is still $18.
    return unit.kind.startswith(f"{other.kind}/") and other.kind in (*MONEY, "time", "mass", "volume")
