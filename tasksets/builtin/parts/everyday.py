"""Tasks with stated constraints. Each rule's wording goes into the prompt, so none is checked unsaid."""

import json
from collections.abc import Mapping, Sequence

from pydantic import JsonValue

from core.constraints import Rule
from core.constraints.rule import Kind
from core.protocols.task import SearchHit, Task
from core.text.document import Document
from tasksets.builtin.parts.names import listed
from tasksets.builtin.parts.seeded_random import SeededRandom
from tasksets.builtin.parts.template import Level
from tasksets.case import Case
from tasksets.scorers import FieldsGold, Gold, RulesGold

LOWERCASE = Rule(kind="lowercase", wording="Use no capital letters.")
NO_COMMAS = Rule(kind="no_commas", wording="Do not use any commas.")
ONE_LINE = Rule(kind="lines", min=1, max=1, wording="Keep it all on one line.")
ONE_SENTENCE = Rule(kind="sentences", min=1, max=1, wording="Answer in one sentence.")


def at_most(words: int) -> Rule:
    return Rule(kind="words", max=words, wording=f"Use at most {words} words.")


def mention(*phrases: str) -> Rule:
    return Rule(kind="include", values=phrases, wording=f"Include {_quoted(phrases, 'and')}.")


def avoid(*phrases: str) -> Rule:
    return Rule(kind="exclude", values=phrases, wording=f"Do not write {_quoted(phrases, 'or')}.")


def opening(phrase: str) -> Rule:
    return Rule(kind="starts_with", text=phrase, wording=f'Begin with "{phrase}".')


def closing(phrase: str) -> Rule:
    return Rule(kind="ends_with", text=phrase, wording=f'Finish with the words "{phrase}".')


def exactly(count: int, kind: Kind, wording: str) -> Rule:
    return Rule(kind=kind, min=count, max=count, wording=wording)


def each_line(pattern: str, wording: str) -> Rule:
    return Rule(kind="each_line", text=pattern, wording=wording)


def shaped(pattern: str, wording: str) -> Rule:
    return Rule(kind="pattern", text=pattern, wording=wording)


def _quoted(phrases: Sequence[str], last: str) -> str:
    return listed([f'"{phrase}"' for phrase in phrases], last)


def constrained(text: str, rules: Sequence[Rule], gold: Gold, reference: str) -> Case:
    prompt = f"{text}\n{' '.join(rule.describe() for rule in rules)}"
    return Case(task=Task(prompt=prompt, constraints=tuple(rules)), gold=gold, reference=reference)


def writing_case(text: str, level: Level, rules: Sequence[Rule], reference: str) -> Case:
    """The rules are the whole measure, so even an easy task has two: one on content and one on form."""
    return constrained(text, rules[: max(2, level)], RulesGold(reference=reference), reference)


def json_case(text: str, level: Level, fields: dict[str, JsonValue], numbers: Sequence[str]) -> Case:
    """`numbers` names the fields that the prompt asks for as JSON numbers."""
    as_object = f"Reply with only a JSON object with the keys {_quoted(list(fields), 'and')}."
    in_digits = f"Give {_quoted(numbers, 'and')} in digits, without quotes or units."
    schema = {"properties": {name: {"type": "number"} for name in numbers}}
    rules = (
        Rule(kind="json", values=tuple(fields), wording=as_object),
        Rule(kind="json", json_schema=schema, wording=in_digits),
        ONE_LINE,
    )
    return constrained(text, rules[:level], FieldsGold(fields=fields), json.dumps(fields))


def form_case(text: str, level: Level, fields: dict[str, JsonValue]) -> Case:
    """A reply of `label: value` lines."""
    blanks = _quoted([f"{label}: ..." for label in fields], "and")
    form = shaped(
        "(?i)" + r"\n\s*".join(rf"{label}:[^\n]+" for label in fields),
        f"Reply with only these {len(fields)} lines, filled in and in this order: {blanks}.",
    )
    reference = "\n".join(f"{label}: {value}" for label, value in fields.items()).lower()
    rules = [form, LOWERCASE] if level == 3 else [form]
    return constrained(text, rules, FieldsGold(fields=fields), reference)


def with_documents(rng: SeededRandom, case: Case, texts: Mapping[str, str], *gold: str) -> Case:
    """Attach named texts. `gold` names those that the answer rests on."""
    documents = tuple(Document(name=name, text=text) for name, text in rng.shuffled(texts.items()))
    passages = tuple(texts[name] for name in gold)
    return case.replace(task=case.task.replace(documents=documents), gold_passages=passages)


def page_url(title: str) -> str:
    return f"https://example.org/{'-'.join(title.lower().split())}"


def with_pages(rng: SeededRandom, case: Case, pages: Mapping[str, str]) -> Case:
    """Attach canned search results, given by title."""
    hits = tuple(SearchHit(title=t, url=page_url(t), text=text) for t, text in rng.shuffled(pages.items()))
    return case.replace(task=case.task.replace(search_results=hits))
