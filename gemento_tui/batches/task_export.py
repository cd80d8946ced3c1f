"""Sessions as rows of a task file, so that a failure in use becomes a test."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from core.basics import limits
from core.basics.errors import InputError
from core.basics.files import read_bytes, write_text
from core.constraints import infer_rules
from core.constraints.guesses import are_guessed
from core.engine.call_text import calls_in
from core.engine.state import RunState
from core.model.base import Message
from core.protocols.task import Task
from core.recipes.schema import FORM_CHECK
from core.session import Session
from core.text.strings import storable
from gemento_tui.wiring.workbench import Workbench
from tasksets.files.cases import case_of
from tasksets.files.documents import Shelf
from tasksets.files.row import Row

Json = dict[str, Any]
SUFFIX = ".jsonl"
NO_GOLD = "no-gold"
# The kinds of gold that their example answer, with these fields, says all of.
_PLAIN_GOLDS = ("number", "text", "choice", "math", "date", "fields")
_GOLD_FIELDS = {"tolerance", "aliases"}


def own_answer(session: Session) -> str:
    """For a user who says that the session's answer is the right one."""
    if session.info.answer is None or session.info.status != "finished":
        raise InputError(f"Session {session.id} has no final answer to accept.", "Give the right answer.")
    return session.info.answer


def task_row(bench: Workbench, session: Session, answer: str = "") -> Json:
    """`answer` is the right one, if known. The session's own may well be the failure."""
    task = session.setup.task.replace(history=_history(session.state))
    # A recipe's guesses are not for scoring by.
    if are_guessed(task.constraints) or task.constraints == infer_rules(task.prompt):
        task = task.replace(constraints=())
    if not calls_in(answer, task):
        task = session.setup.recipe.answer.put_to(task)
    gold = {"answer": storable(answer)} if answer.strip() else _known_gold(bench, session)
    row = {"id": session.id, **gold, **_columns(task)}
    try:
        case_of(Row.of("", row.items()), session.id, None, Shelf(Path(), None, None), task.locale)
    except ValueError as error:
        raise InputError(f"Session {session.id} cannot become a task: {error}.") from None
    return row


def tasks_text(rows: Sequence[Json]) -> str:
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def add_tasks(path: Path, rows: Sequence[Json]) -> None:
    """A file that exists is added to, since its answers may have been written by hand."""
    if path.suffix.lower() != SUFFIX:
        raise InputError(f"Tasks are written as JSON Lines, so {path} must end in {SUFFIX}.")
    try:
        old = read_bytes(path, limits.TASK_FILE_BYTES).decode("utf-8-sig") if os.path.lexists(path) else ""
        ids = {str(json.loads(line).get("id")) for line in old.split("\n") if line.strip()}
    except (ValueError, AttributeError, RecursionError):
        raise InputError(f"{path} exists, and is not JSON Lines in UTF-8.", "Name another file.") from None
    if again := [row["id"] for row in rows if row["id"] in ids]:
        raise InputError(f"{path} already has the task {again[0]}.", "Edit it there, or name another file.")
    write_text(path, old + "\n" * (bool(old) and not old.endswith("\n")) + tasks_text(rows))


def gold_notice(rows: Sequence[Json]) -> str:
    """What the user must still do, if anything."""
    lacking = sum(row.get("scorer") == NO_GOLD for row in rows)
    advice = "Fill in `answer` in the file, or decide each reply of a batch with `gemento review`."
    return f"No right answer is known for {lacking} of {len(rows)}. {advice}" if lacking else ""


def _history(state: RunState) -> tuple[Message, ...]:
    """What came before the latest turn, whether a client sent it or the session remembers it."""
    said = [message for message in state.setup.task.history if message.role == "system"]
    for memo in state.tattoo.memory:
        if memo.active and memo.kind != "note" and memo.turn != state.turn_number:
            said += [Message(role="user", content=memo.text)] * bool(memo.text) + [*memo.between]
            said += [] if memo.answer is None else [Message(role="assistant", content=memo.answer)]
    return tuple(said)


def _known_gold(bench: Workbench, session: Session) -> Json:
    case = bench.case_of(session)
    if case and case.gold.kind in _PLAIN_GOLDS:
        extras = case.gold.model_dump(mode="json", include=_GOLD_FIELDS, exclude_defaults=True)
        return {"answer": case.gold.example(), **extras}
    # Where the form was what failed, keeping it is the test.
    return {"answer": "", "scorer": "rules" if session.state.progress.refused_by == FORM_CHECK else NO_GOLD}


def _columns(task: Task) -> Json:
    chat = (*task.history, Message(role="user", content=task.prompt), *task.tool_turns)
    columns = {
        "messages": [_message(message) for message in chat],
        "tools": [function.model_dump() for function in task.functions],
        "tool_choice": "required" if task.must_call else None,
        "constraints": [rule.model_dump(mode="json", exclude_defaults=True) for rule in task.constraints],
        "context": [{"title": document.name, "text": document.text} for document in task.documents],
        "assertions": [one.model_dump(mode="json", exclude_defaults=True) for one in task.assertions],
        "search_results": [hit.model_dump() for hit in task.search_results],
    }
    return {name: value for name, value in columns.items() if value}


def _message(message: Message) -> Json:
    fields = message.model_dump(mode="json", exclude_defaults=True)
    return {"name" if name == "tool_name" else name: value for name, value in fields.items()}
