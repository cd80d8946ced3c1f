"""A small model cannot tell which date last Tuesday was, but it can look that up."""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta

_TODAY = re.compile(r"\btoday\b[^.\n]{0,30}?(\d{4}-\d\d-\d\d)", re.IGNORECASE)
_RELATIVE = re.compile(r"days?\b|week|tomorrow", re.IGNORECASE)


def today_in(task: str) -> tuple[date, str]:
    """The date that the task takes for today's, and the task without the words that state it."""
    with suppress(ValueError):
        if (stated := _TODAY.search(task)) and (day := date.fromisoformat(stated[1])).year in range(2, 9999):
            return day, task.replace(stated[0], "")
    return datetime.now().astimezone().date(), task


def speaks_of_days(task: str) -> bool:
    return bool(_RELATIVE.search(today_in(task)[1]))


def calendar(task: str) -> str:
    today, rest = today_in(task)
    line = f"Today: {today:%a %Y-%m-%d}." * (rest == task)
    if not speaks_of_days(task):  # It would search within the dates that it is shown.
        return line
    monday = today - timedelta(days=today.weekday() + 7)
    days = [f"{monday + timedelta(days=n):%a %Y-%m-%d}" for n in range(21)]
    return (
        f"{line} Last week: {days[0]} to {days[6]}. This week: {days[7]} to {days[13]}. "
        f"The next days: {', '.join(days[8 + today.weekday() :][:7])}."
    ).strip()
