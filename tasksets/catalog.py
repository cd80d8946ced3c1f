"""Find a set by name or path, and a task by `SET:ID`."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from core.basics.errors import InputError
from core.basics.files import at_home
from core.text.strings import shorten, suggest
from tasksets import builtin
from tasksets.case import Case
from tasksets.files.documents import LoadDocuments
from tasksets.files.reader import read_task_file
from tasksets.files.reading import Reading
from tasksets.taskset import TaskSet


def builtin_sets() -> dict[str, str]:
    """Each built-in set's name and description."""
    return dict(builtin.SETS)


def _is_file(name: str) -> bool:
    # Unlike Path's, these functions do not raise on an overlong name or an unknown ~user.
    return os.path.isfile(at_home(name))  # noqa: PTH113


def load_set(
    name: str,
    *,
    split: str | None = None,
    difficulty: str | None = None,
    length: str | None = None,
    count: int | None = None,
    seed: int | None = None,
    scorer: str | None = None,
    reading: Reading | None = None,
    load_documents: LoadDocuments | None = None,
) -> TaskSet:
    """A built-in set, or else a task file, of which `count` takes the first tasks."""
    reading = reading or Reading()
    if name in builtin.SETS:
        if reading.columns or reading.template:
            raise InputError(
                "--column and --template are for task files.", "Leave them out for a built-in set."
            )
        if scorer:
            raise InputError(f"The built-in set {name} has its own scorers.", "Leave out --scorer.")
        cases = builtin.generate(
            name, split=split or "test", difficulty=difficulty, count=count, seed=seed or 0, length=length
        )
        return TaskSet(name, tuple(cases))
    if not _is_file(name):
        hint = "Check the path." if Path(name).suffix else suggest(name, builtin.SETS)
        raise InputError(f"There is no built-in set or task file {name!r}.", hint)
    if split or difficulty or length:
        raise InputError(
            "--split, --difficulty and --length are for built-in sets.", "Leave them out for a file."
        )
    taskset = read_task_file(at_home(name), reading, scorer, load_documents)
    if not taskset.cases:
        raise InputError(f"{name} has no task that can be scored.", taskset.notices[-1])
    return replace(taskset, cases=taskset.cases[:count])


def _split_reference(reference: str) -> tuple[str, str]:
    """Paths and ids may both hold colons, so split at the one that follows a set."""
    splits = [(reference[:at], reference[at + 1 :]) for at, sign in enumerate(reference) if sign == ":"]
    if not splits:
        raise InputError(f"{reference!r} names no task.", "Write SET:ID, as in arithmetic:1.")
    return next((split for split in splits if split[0] in builtin.SETS or _is_file(split[0])), splits[-1])


def find_case(reference: str, **options: Any) -> Case:
    """The task called `SET:ID`. The options are those of `load_set`."""
    name, case_id = _split_reference(reference)
    taskset = load_set(name, **options)
    for case in taskset.cases:
        if case.id == case_id:
            return case
    if reason := dict(taskset.skipped).get(case_id):
        raise InputError(f"Task {case_id} of {name} is skipped: {reason}.")
    first, last = (shorten(case.id, 40) for case in (taskset.cases[0], taskset.cases[-1]))
    hint = f"Its ids run from {first} to {last}; `gemento tasks {name}` lists them."
    raise InputError(f"{name} has no task {case_id!r}.", hint)
