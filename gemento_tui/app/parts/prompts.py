"""Telling tasks apart in a narrow column, where a template makes them all begin alike."""

import os
import re
from collections.abc import Callable, Sequence

from core.batch.results import TaskRow

_WORTH_CUTTING = 16
_KEPT_CHARS = 2_000


def without_shared_opening(tasks: Sequence[TaskRow]) -> Callable[[str], str]:
    """What is left of a prompt after the sentences or lines that every task starts with."""
    shared = os.path.commonprefix([task.prompt for task in tasks]) if tasks[1:] else ""  # noqa: RUF071
    cut = max((end.end() for end in re.finditer(r"[.?!:]\s|[\n。：]", shared)), default=0)
    if cut < _WORTH_CUTTING or any(len(task.prompt) == cut for task in tasks):
        return lambda prompt: prompt
    return lambda prompt: "…" + prompt[cut : cut + _KEPT_CHARS].lstrip()
