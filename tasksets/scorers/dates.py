"""A date or a time of day, however it is spelt."""

import re
from datetime import datetime
from typing import Literal

from pydantic import field_validator

from core.protocols.task import Score, Task
from tasksets.scorers.reading import ReadGold, conclusion, strays, verdict

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\b\.?"
_DAY = r"\d{1,2}(?:st|nd|rd|th|\.)?"
_DATE = re.compile(
    rf"(?i)(?<![\w/.-])(?:\d{{4}}([-/.])\d\d?\1\d\d?|\d\d?([-/.])\d\d?\2\d{{4}}"
    rf"|(?:{_DAY}[ -](?:of )?{_MONTH}|{_MONTH} (?:the )?{_DAY})(?:,?[ -]\d{{4}})?)(?![\w/-]|\.\d)"
)
_HALF = r"(?: ?[ap]\.?m\b| (?:in the|at) (?:morning|afternoon|evening|night))"
_TIME = re.compile(
    rf"(?i)(?<![\w:.])(?:\d\d?[:h]\d\d(?::\d\d)?(?: o'clock)?{_HALF}?|\d\d?(?:\.\d\d| o'clock)?{_HALF}"
    r"|\d\d? o'clock|\d\d?\.\d\d(?= Uhr)|(?:12 )?(?:noon|midnight))(?![\w:])"
)
_SPOKEN = {"in the morning": "am", "in the afternoon": "pm", "in the evening": "pm", "at night": "pm"}
_SPOKEN |= {"12 noon": "noon", "12 midnight": "midnight", "o'clock": ""}
# A leap year, so that 29 February needs no year beside it.
_NO_YEAR = datetime(4, 1, 1)


def _readings(text: str, day_first: bool | None) -> set[datetime]:
    """All that it can mean: 3/4/2021 is two dates unless the order is known, and 7:30 is two times."""
    from dateutil.parser import parse

    text, orders = text.lower(), [False]
    if is_time := _TIME.fullmatch(text) or text[:1].isdigit() * (not _DATE.fullmatch(text)):
        for spoken, written in _SPOKEN.items():
            text = text.replace(spoken, written)
        text = {"noon": "12 pm", "midnight": "12 am"}.get(text, re.sub(r"(?<=\d)[.h](?=\d)", ":", text))
        text = f"{text.strip()}:00" if text.strip().isdigit() else text
    elif re.match(r"\d\d?\W\d", text):
        orders = [True] if "." in text else [False, True] if day_first is None else [day_first]
    try:
        moments = {parse(text, default=_NO_YEAR, dayfirst=order) for order in orders}
    except (ValueError, OverflowError):
        return set()
    if is_time and re.fullmatch(r"(?:[1-9]|1[0-2]):[\d:]+", text):
        moments |= {moment.replace(hour=(moment.hour + 12) % 24) for moment in moments}
    return moments


def _day_first(task: Task) -> bool | None:
    if form := re.search(r"(?i)\b(DD\WMM|MM\WDD)\WYY", task.prompt):
        return form[1].upper().startswith("D")
    if not task.locale:
        return None
    from babel.dates import get_date_format

    pattern = get_date_format("short", task.locale.replace("-", "_")).pattern
    return pattern.find("d") < pattern.find("M")


def is_moment(text: str) -> bool:
    text = text.removesuffix(".")
    return bool((_DATE.fullmatch(text) or _TIME.fullmatch(text)) and _readings(text, None))


class DateGold(ReadGold):
    kind: Literal["date"] = "date"
    value: str

    @field_validator("value")
    @classmethod
    def _readable(cls, value: str) -> str:
        if not is_moment(value):
            raise ValueError(f"{value[:40]!r} is not a date or a time of day")
        return value.removesuffix(".")

    def read(self, answer: str, task: Task) -> Score:
        is_time = _TIME.fullmatch(self.value) is not None

        def find(clause: str) -> list[str]:
            return [match[0] for match in (_TIME if is_time else _DATE).finditer(clause)]

        # The stops in "Jan. 5", "14. Juli" and "7 p.m." end no sentence.
        answer = re.sub(r"(?i)\b([ap])\.m\b", r"\1m", answer)
        answer = _DATE.sub(lambda date: date[0].replace(". ", " "), answer)
        clause, doubt = conclusion(answer, task.prompt, find, working=True)
        doubt = doubt or strays((_TIME if is_time else _DATE).sub(" ", clause), task.prompt)
        order, given = _day_first(task), find(clause)
        asked = [_readings(one, order) for one in find(task.prompt)]
        given = [one for one in given if _readings(one, order) not in asked or " or " in clause] or given
        expected = _readings(self.value, order)
        matches: list[bool | None] = []
        for one in given:
            readings = _readings(one, order)
            if all(moment.year == _NO_YEAR.year for moment in expected):
                readings = {moment.replace(year=_NO_YEAR.year) for moment in readings}
            # A gold of 7:30 leaves the half of the day open.
            same = readings == expected or (is_time and bool(readings) and readings <= expected)
            same = same or one.lstrip("0") == self.value.lstrip("0")
            matches.append(same or (None if readings & expected or not readings else False))
        return verdict(matches, given, self.value, clause, doubt)

    def example(self) -> str:
        return self.value

    def near_misses(self) -> list[str]:
        return [f"It is not {self.value}."]
