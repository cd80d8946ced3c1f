"""Tasks in words, for `gemento tasks` and the app."""

from collections import Counter
from typing import TYPE_CHECKING

from core.protocols.task import Task
from core.text.strings import shorten

if TYPE_CHECKING:
    from tasksets.case import Case
    from tasksets.taskset import TaskSet

_PART_CHARS = 5_000
_DOCUMENTS = 20


def preview(task: Task) -> str:
    """All that a model is given of a task, with long parts cut. The prompt leads, as it matters most."""
    parts = [f"{message.role}: {message.content}" for message in task.history]
    parts.append(f"user: {task.prompt}" if task.history else task.prompt)
    parts += [rule.describe() for rule in task.constraints if rule.describe() not in task.prompt]
    parts += [
        f"Function {one.name}({', '.join(one.parameters.get('properties', ()))}): {one.description}"
        for one in task.functions
    ]
    parts += [f"Document {one.name}:\n{one.text[:_PART_CHARS]}" for one in task.documents[:_DOCUMENTS]]
    if len(task.documents) > _DOCUMENTS:
        parts.append(f"…and {len(task.documents) - _DOCUMENTS:,} more documents.")
    return "\n\n".join(part if len(part) <= _PART_CHARS else f"{part[:_PART_CHARS]}…" for part in parts)


def scorer_of(case: "Case") -> str:
    """The name by which a file or `--scorer` would ask for it."""
    gold = case.gold
    return gold.name if gold.kind == "custom" else gold.kind


def how_read(taskset: "TaskSet") -> str:
    """The layout and the scorers that a file was given."""
    counts = Counter(map(scorer_of, taskset.cases))
    scorers = ", ".join(name if len(counts) == 1 else f"{name} ({n:,})" for name, n in counts.most_common())
    return f"Layout: {taskset.layout}. Scorer: {shorten(scorers, 200)}."
