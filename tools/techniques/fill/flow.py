"""Which way a cell is filled, and the classifier's turn."""

import functools
import json
import threading
from typing import TYPE_CHECKING, Any

from pydantic import Field

from core.engine.context import Outcome, StepContext
from core.engine.scope import Scope
from core.memory.tattoo import Assertion, State, Tattoo
from core.plugins.declare import check, flow, switch
from core.plugins.parts import Done
from core.protocols.task import Task
from core.recipes.answer_form import AnswerForm
from core.recipes.schema import Example
from core.text.embedder import Embedder
from tools.filling.options import FLOW

if TYPE_CHECKING:
    from tools.filling.classifier import Classifier

LETTERS = "ABCDEFGHIJ"
SHORTLIST = switch("shortlist", 6, ge=2, le=len(LETTERS))
CUT = switch("doubt_cut", -1.0, ge=-1, le=1)
"""The classifier takes a row whose doubt is no higher. Below 0, the examples decide."""
_learning = threading.Lock()


class Worded(State):
    fields: dict[str, str] = Field(default_factory=dict)
    """The extracted values that are words of the text, and not a code, date or amount."""


def labels_of(task: Task) -> tuple[str, ...]:
    return next((rule.values for rule in task.constraints if rule.kind == "one_of"), ())


def schema_of(task: Task) -> dict[str, Any]:
    return next((rule.json_schema for rule in task.constraints if rule.json_schema), {})


def takes_null(field: object) -> bool:
    return '"null"' in json.dumps(field)


def options_in(tattoo: Tattoo) -> list[Assertion]:
    return [assertion for assertion in tattoo.active if assertion.kind == "label"]


def row_of(ctx: Scope) -> str:
    """Without the sentence that lists every label, or spells out the schema."""
    asked = tuple(rule for rule in ctx.task.constraints if rule.kind == "one_of" or rule.json_schema)
    return ctx.task.replace(constraints=asked).without_rules(ctx.goal).strip()


@flow(name=FLOW)
def choose_or_extract(ctx: Scope, ran: tuple[str, ...]) -> str | Done:
    options = options_in(ctx.tattoo)
    if ctx.tattoo.answer is not None and (ran or not ctx.edited):
        return "verify" if ran[-1:] == ("extract",) and not ctx.edited else Done()
    if not labels_of(ctx.task):
        stages = ["extract" if schema_of(ctx.task).get("properties") else "write"]
    else:
        # A letter's odds are those of a whole label, so they can be weighed against the classifier's.
        ranked = all(one.confidence is not None and len(one.text) > 1 for one in options)
        lettered = ranked and 1 < len(options) <= len(LETTERS)
        stages = [*["rank"] * (not options), *["choose"] * lettered, "name"]
    return next((stage for stage in stages if stage not in ran), Done())


@check
def rank_labels(ctx: StepContext) -> Outcome:
    """Take a row that the classifier is sure of, or else keep the likeliest labels for the model."""
    row, embedder = row_of(ctx), ctx.registry.embedder
    with _learning:  # Parallel jobs wait for one classifier.
        classifier, cut = _learn(
            labels_of(ctx.task), ctx.turn.stage.examples, embedder, ctx.switch("shortlist")
        )
    (chances,) = classifier.chances([row])
    best, chance = next(iter(chances.items()))
    said = f"The classifier gives {best} {chance:.0%}. {embedder.lack}".strip()
    if 1 - chance <= (cut if ctx.switch("doubt_cut") < 0 else ctx.switch("doubt_cut")):
        return Outcome(ctx.tattoo.answered(best), said, attempt=True)
    (options,) = classifier.options([row], [chances])
    kept = tuple(option.replace(pinned=True) for option in options)
    return Outcome(ctx.tattoo.replace(assertions=(*ctx.tattoo.assertions, *kept)), said)


@functools.lru_cache(maxsize=4)
def _learn(
    labels: tuple[str, ...], examples: tuple[Example, ...], embedder: Embedder, shortlist: int
) -> tuple["Classifier", float]:
    from tools.filling.classifier import Classifier

    form = AnswerForm(labels=labels)
    known = {one.task: label for one in examples if (label := form.label_in(one.reply))}
    classifier = Classifier(dict.fromkeys(labels, ""), known, embedder, shortlist)
    return classifier, classifier.cut(list(zip(classifier.chances(list(known)), known.values(), strict=True)))
