"""Time to score awkward replies at two sizes. Ten times the text should take about ten times as long."""

import time

from core.constraints import Rule, infer_rules
from core.protocols.task import Task
from core.text.answers import answer_key
from tasksets.case import Case
from tasksets.scorers import (
    ChoiceGold,
    DateGold,
    FieldsGold,
    Job,
    KeywordsGold,
    NumberGold,
    RulesGold,
    ScheduleGold,
    TextGold,
)

PIECES = [
    "1",
    "1 ",
    "1\n",
    "1,",
    " ",
    "\n",
    "a",
    "A ",
    "(",
    "{",
    "*",
    "<<",
    "'",
    "not ",
    "x = ",
    "Answer:",
    "\\boxed{",
    "It is 5. ",
]
GOLDS = [
    NumberGold(value=5, unit="kg"),
    TextGold(value="a b"),
    TextGold(value="a"),
    DateGold(value="7:30 pm"),
    ChoiceGold(value="A", options={"A": "cat", "B": "dog"}),
    FieldsGold(fields={"x": 1}),
    KeywordsGold(groups=(("5", "a"),)),
    ScheduleGold(jobs=(Job(name="x", duration=1),), deadline=2),
]
RULES = (
    *(Rule(kind=kind, min=1) for kind in ("sentences", "highlights", "placeholders")),
    Rule(kind="title"),
)


def seconds(function, text):
    start = time.perf_counter()
    function(text)
    return time.perf_counter() - start


def main():
    readers = {gold.kind: Case(id="1", task=Task(prompt="Well?"), gold=gold).score for gold in GOLDS}
    readers["rules"] = Case(id="1", task=Task(prompt="Well?", constraints=RULES), gold=RulesGold()).score
    readers |= {"answer_key": answer_key, "infer_rules": infer_rules}
    for name, read in readers.items():
        times = [
            (*(seconds(read, f"z {piece * (size // len(piece))} z") for size in (30_000, 3_000)), piece)
            for piece in PIECES
        ]
        large, small, piece = max(times)
        print(f"{name:12} slowest on {piece!r:12} 3 kB {small * 1e3:7.1f} ms   30 kB {large * 1e3:7.1f} ms")


if __name__ == "__main__":
    main()
