"""From a row whose columns are in place to a case. A bad row raises ValueError."""

from collections.abc import Iterator
from typing import Any

from core.constraints import Rule, infer_rules
from core.memory.tattoo import Assertion
from core.model.base import Message
from core.protocols.chat import read_call, read_chat, read_functions
from core.protocols.task import Task
from core.text.document import Document
from core.text.strings import shorten
from tasksets.case import Case
from tasksets.files.documents import Shelf
from tasksets.files.golds import gold_of, listed_options, options_in, users_gold
from tasksets.files.ifeval import ifeval_rules
from tasksets.files.row import Row, as_text, parsed
from tasksets.scorers import Gold, SchemaGold


def case_of(row: Row, case_id: str, scorer: str | None, shelf: Shelf, locale: str) -> Case:
    prompt, history, tool_turns = _prompt(row)
    row = row.with_cells({"prompt": prompt})
    if (options := listed_options(row)) and not options_in(prompt):
        prompt += "".join(f"\n({label}) {text}" for label, text in options.items())
    gold = users_gold(row, scorer) or gold_of(_with_calls(row), scorer)
    documents = [document for name in row.items("documents") for document in shelf.get(as_text(name))]
    task = Task(
        prompt=prompt,
        history=history,
        tool_turns=tool_turns,
        functions=read_functions(row.items("functions")),
        must_call=_must_call(row),
        locale=locale,
        documents=(*documents, *_context(parsed(row.get("context")))),
        constraints=tuple(_rules(row, gold)),
        assertions=tuple(_assertion(item, n) for n, item in enumerate(row.items("assertions"), start=1)),
        search_results=tuple(row.items("search_results")),
    )
    return Case(
        id=case_id,
        task=task,
        gold=gold,
        category=row.text("category"),
        gold_passages=tuple(filter(None, map(as_text, row.items("gold_passages", split=False)))),
        reference=row.text("reference") or None,
    )


def indirectly_used(row: Row) -> set[str]:
    """The columns that `case_of` reads though they are no field."""
    options = set(map(str.lower, listed_options(row)))
    return options | {"instruction"} if row.source("prompt") == "input" else options


def _must_call(row: Row) -> bool:
    choice = row.text("tool_choice")
    if choice == "required" and not row.source("functions"):
        raise ValueError("its tool_choice is required, and it has no functions")
    return choice == "required"


def _prompt(row: Row) -> tuple[str, tuple[Message, ...], tuple[Message, ...]]:
    """The prompt, the messages before it, and the calls and results after it."""
    if not row.text("prompt"):
        filled = ", ".join(row.cells)
        raise ValueError(f"it has no prompt, question or input (its filled columns are {filled})")
    given, history, tool_turns = row.get("prompt"), tuple[Message, ...](), tuple[Message, ...]()
    if _is_chat(chat := parsed(given)):
        task = read_chat(chat)
        prompt, history, tool_turns = task.prompt, task.history, task.tool_turns
    elif isinstance(given, list | dict):
        raise ValueError(f"the {row.source('prompt')} must be text, or a list of chat messages")
    else:
        prompt = row.text("prompt")
    if row.source("prompt") == "input" and "instruction" in row.cells:
        prompt = f"{as_text(row.cells['instruction'])}\n\n{prompt}"
    if row.source("system_prompt"):
        history = (Message(role="system", content=row.text("system_prompt")), *history)
    return prompt, history, tool_turns


def _is_chat(value: Any) -> bool:
    return isinstance(value, list) and any(isinstance(item, dict) and "role" in item for item in value)


def _with_calls(row: Row) -> Row:
    """Calls that a task with functions expects are put in BFCL's form, which lists accepted values."""
    answer = parsed(row.get("answer"))
    calls = answer if isinstance(answer, list) else [answer]
    if not row.source("functions") or not all(isinstance(call, dict) for call in calls):
        return row
    return Row(row.place, row.cells | {"answer": [_accepted(call) for call in calls]}, "calls")


def _accepted(given: dict[str, Any]) -> dict[str, Any]:
    if len(given) == 1 and "function" not in given and isinstance(next(iter(given.values())), dict):
        return given
    try:
        call = read_call(given)
    except ValueError as error:
        raise ValueError(f"the answer {error}") from None
    return {call.name: _only(call.arguments)}


def _only(value: Any) -> Any:
    """The value with each field of its objects as a list of one accepted value."""
    if isinstance(value, dict):
        return {name: [_only(item)] for name, item in value.items()}
    return [_only(item) for item in value] if isinstance(value, list) else value


def _context(given: Any) -> list[Document]:
    """One document for each titled paragraph, and otherwise one for all."""
    if given is None:
        return []
    parts = given if isinstance(given, list) else [given]
    if all(isinstance(part, dict) and "title" in part and _text_of(part) is not None for part in parts):
        return [Document(name=as_text(one["title"] or "context"), text=_text_of(one) or "") for one in parts]
    return [Document(name="context", text="\n\n".join(map(as_text, parts)))]


def _text_of(paragraph: dict[str, Any]) -> str | None:
    if isinstance(paragraph.get("sentences"), list):
        return " ".join(filter(None, map(as_text, paragraph["sentences"])))
    return None if paragraph.get("text") is None else as_text(paragraph["text"])


def _rules(row: Row, gold: Gold) -> Iterator[Rule]:
    yield from ifeval_rules(row)
    if row.source("schema") and not isinstance(gold, SchemaGold):
        yield Rule(kind="json", json_schema=row.data("schema"))
    for item in row.items("constraints"):
        if not isinstance(item, str):
            yield Rule.model_validate(item)
        # The original Gemento's `constraints` are advice on method, which no rule can check.
        elif row.source("keywords") != "scoring_keywords":
            if not (rules := infer_rules(item)):
                raise ValueError(
                    f"no rule can check the constraint {shorten(item, 60)!r}; move it into the prompt, "
                    'or write it as a rule such as {"kind": "words", "max": 40}'
                )
            yield from rules


def _assertion(item: Any, number: int) -> Assertion:
    fields = item if isinstance(item, dict) else {"text": item}
    return Assertion.model_validate({"id": f"a{number}", "author": "task", **fields})
