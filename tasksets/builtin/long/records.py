"""Logs and tables, with questions that only a count over every line can answer."""

from collections import Counter
from datetime import datetime, timedelta
from typing import Any

from core.text.document import Document
from tasksets.builtin.long.wording import fill, story_for
from tasksets.builtin.parts.cases import number_case, text_case
from tasksets.builtin.parts.seeded_random import SeededRandom
from tasksets.case import Case

Row = dict[str, Any]

_VALUES = {1: 3, 2: 5, 3: 8}
_FIRST_MOMENT = datetime(2031, 3, 3, 6)


def make(rng: SeededRandom, split: str, lap: int, level: int, length: int) -> Case:
    name, story, before = story_for(split, "records", lap)
    asked = story["questions"][before % len(story["questions"])]
    case = None
    while case is None:
        rows = _rows(rng, story, level, length)
        case = _question(rng, asked, rows)
    lines = (fill(rng, story["lines"][row["event"]], row) for row in rows)
    text = "\n".join((*story.get("header", ()), *lines)) + "\n"
    task = case.task.replace(documents=(Document(name=story["file"], text=text),))
    return case.replace(task=task, template=name)


def _rows(rng: SeededRandom, story: dict[str, Any], level: int, length: int) -> list[Row]:
    pools = {
        field: rng.sample(pool, min(len(pool), _VALUES[level])) for field, pool in story["fields"].items()
    }
    pools["event"] = list(story["lines"])
    moment, rows = _FIRST_MOMENT, []
    for number in range(length):
        moment += timedelta(seconds=rng.between(1, 90))
        row = {field: rng.pick(pool) for field, pool in pools.items()}
        stamps = {"date": f"{moment:%Y-%m-%d}", "time": f"{moment:%H:%M:%S}", "serial": 10_001 + number}
        rows.append(row | stamps | {"n": rng.between(2, 480)})
    return rows


def _question(rng: SeededRandom, asked: dict[str, Any], rows: list[Row]) -> Case | None:
    """None where these rows give no answer, or a tie."""
    rows = [row for row in rows if row["event"] == asked.get("event", row["event"])]
    if not rows:
        return None
    sample = rng.pick(rows)
    rows = [row for row in rows if all(row[field] == sample[field] for field in asked.get("where", ()))]
    question = fill(rng, asked["text"], sample)
    if "top" not in asked:
        return number_case(question, sum(row["n"] for row in rows) if asked.get("sum") else len(rows))
    totals: Counter[str] = Counter()
    for row in rows:
        totals[row[asked["top"]]] += row["n"] if asked.get("sum") else 1
    (best, most), *others = totals.most_common()
    if not others or others[0][1] == most:
        return None
    return text_case(f"{question} End your reply with the answer alone.", best, dict(others))
