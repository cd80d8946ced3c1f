"""Read a task file. Every row becomes a case, is skipped by name, or stops the reading with an error."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from core.basics.errors import InputError
from core.basics.frozen import explain
from core.constraints import Rule, infer_rules
from core.memory.tattoo import Assertion
from core.protocols.task import Document, Task
from core.text.strings import shorten
from tasksets.case import Case
from tasksets.files.decimals import settle_decimals
from tasksets.files.documents import LoadDocuments, Shelf
from tasksets.files.formats import read_sheet
from tasksets.files.golds import gold_of, listed_options, options_in
from tasksets.files.ifeval import UnsupportedError, ifeval_rules
from tasksets.files.row import COLUMNS, Row, as_text
from tasksets.scorers import Gold, SchemaGold
from tasksets.taskset import Skipped, TaskSet


def read_task_file(path: Path, scorer: str | None, load_documents: LoadDocuments | None) -> TaskSet:
    sheet = read_sheet(path)
    if not sheet.rows:
        raise InputError(f"{path} has no tasks.", "Each task needs a prompt and an answer.")
    try:
        settle_decimals(sheet)
    except ValueError as error:
        raise InputError(f"{path}, {error}.") from None
    shelf = Shelf(path.parent, load_documents)
    cases, skipped = [], []
    places: dict[str, str] = {}
    for position, row in enumerate(sheet.rows, start=1):
        case_id = row.text("id") or str(position)
        try:
            if case_id in places:
                raise ValueError(f"the id {case_id!r} is already used by {places[case_id]}")
            places[case_id] = row.place
            cases.append(_case(row, case_id, scorer, shelf))
        except UnsupportedError as reason:
            skipped.append(Skipped(case_id, str(reason)))
        except (ValueError, OSError, RuntimeError, InputError) as error:
            cause = explain(error) if isinstance(error, ValidationError) else str(error)
            raise InputError(
                f"{path}, {row.place}: {cause}{'' if cause.endswith(('.', '?')) else '.'}"
            ) from None
    return TaskSet(str(path), tuple(cases), (*sheet.warnings, *_unused(sheet.rows)), tuple(skipped))


def _case(row: Row, case_id: str, scorer: str | None, shelf: Shelf) -> Case:
    prompt = _prompt(row)
    gold = gold_of(row, scorer)
    documents = [document for name in row.items("documents") for document in shelf.get(as_text(name))]
    if row.source("context"):
        documents.append(
            Document(name="context", text="\n\n".join(map(as_text, _listed(row.get("context")))))
        )
    task = Task(
        prompt=prompt,
        documents=tuple(documents),
        constraints=tuple(_rules(row, gold)),
        assertions=tuple(_assertion(item, n) for n, item in enumerate(row.items("assertions"), start=1)),
        search_results=tuple(row.items("search_results")),
    )
    return Case(
        id=case_id,
        task=task,
        gold=gold,
        category=row.text("category"),
        gold_passages=tuple(map(as_text, row.items("gold_passages", split=False))),
        reference=row.text("reference") or None,
    )


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _prompt(row: Row) -> str:
    if not row.source("prompt"):
        raise ValueError(
            f"it has no prompt, question or input (its filled columns are {', '.join(row.cells)})"
        )
    if isinstance(row.get("prompt"), list | dict):
        raise ValueError(f"the {row.source('prompt')} must be text")
    prompt = row.text("prompt")
    if row.source("prompt") == "input" and "instruction" in row.cells:
        prompt = f"{as_text(row.cells['instruction'])}\n\n{prompt}"
    if not options_in(prompt):
        prompt += "".join(f"\n({label}) {text}" for label, text in listed_options(row).items())
    return prompt


def _is_original(row: Row) -> bool:
    """The original Gemento's `constraints` are advice on method, which no rule can check."""
    return row.source("keywords") == "scoring_keywords"


def _rules(row: Row, gold: Gold) -> Iterator[Rule]:
    yield from ifeval_rules(row)
    if row.source("schema") and not isinstance(gold, SchemaGold):
        yield Rule(kind="json", json_schema=row.data("schema"))
    for item in row.items("constraints"):
        if not isinstance(item, str):
            yield Rule.model_validate(item)
        elif not _is_original(row):
            if not (rules := infer_rules(item)):
                raise ValueError(
                    f"no rule can check the constraint {shorten(item, 60)!r}; move it into the prompt, "
                    'or write it as a rule such as {"kind": "words", "max": 40}'
                )
            yield from rules


def _assertion(item: Any, number: int) -> Assertion:
    fields = item if isinstance(item, dict) else {"text": item}
    return Assertion.model_validate({"id": f"a{number}", "author": "task", **fields})


def _unused(rows: list[Row]) -> Iterator[str]:
    """A misspelt column would otherwise change the scores unseen."""
    unused: dict[str, None] = {}
    for row in rows:
        used = {row.source(column) for column in COLUMNS} | {"", *map(str.lower, listed_options(row))}
        if row.source("prompt") == "input":
            used.add("instruction")
        if _is_original(row):
            used.discard("constraints")
        unused |= dict.fromkeys(name for name in row.cells if name not in used)
    if unused:
        yield f"These columns are not used: {shorten(', '.join(unused), 300)}."
