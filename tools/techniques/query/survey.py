"""Finding the structure of the records, which is all that the model is shown of them."""

from collections.abc import Sequence

from core.basics.errors import RunError
from core.engine.context import Outcome, StepContext
from core.memory.tattoo import Tattoo
from core.plugins.declare import check, condition
from core.protocols.task import Task
from core.text.strings import counted, shorten
from core.text.terms import tokenize
from tools.techniques.query.fields import Field, columns_of, offered_fields
from tools.techniques.query.notes import Structure, latest
from tools.techniques.query.records import Record, are_records, sample_of
from tools.techniques.query.templates import find_templates, words_of

_COMMON_TEMPLATES = 12
_RELEVANT_TEMPLATES = 4


@condition
def has_records(task: Task) -> bool:
    """Every document is a log, a CSV file or JSON Lines."""
    return are_records(task.documents)


@condition
def has_structure(tattoo: Tattoo) -> bool:
    return latest(tattoo, "structure") is not None


@check
def survey_records(ctx: StepContext) -> Outcome:
    task = ctx.task
    sample, count = sample_of(task.documents)
    if not count:
        raise RunError("There are no records to query.", "Name a log, CSV or JSON Lines file with --doc.")
    columns = columns_of(sample)
    offered = offered_fields(sample, sample, task.documents, task.locale) if columns else []
    fields = [field for field in offered if field.name in columns]
    text = _table(fields, count) if columns else _log(sample, count, task.prompt)
    numeric = tuple(field.name for field in fields if field.numeric)
    data = Structure(records=count, columns=tuple(columns), numeric=numeric)
    return Outcome(ctx.tattoo.add(text, ctx.name, kind="structure", status="supported", data=data), text)


def _table(fields: Sequence[Field], count: int) -> str:
    lines = [f"A table of {counted(count, 'row')}. Its columns:"]
    for field in fields:
        examples = field.examples if len(field.examples) < 8 else (*field.examples[:2], "…")
        lines.append(f"- {field.name}: {', '.join(examples)}")
    return "\n".join(lines)


def _log(sample: Sequence[Record], count: int, question: str) -> str:
    texts = list(
        dict.fromkeys(shorten(str(one), 160) for one in find_templates(words_of(r.text) for r in sample))
    )
    common, rare = texts[:_COMMON_TEMPLATES], texts[_COMMON_TEMPLATES:]
    # These go last, so that questions on one log share a prefix.
    asked = set(tokenize(question)) - set(tokenize(" ".join(common)))
    shared = {text: len(asked & set(tokenize(text))) for text in rare}
    relevant = sorted(filter(shared.get, rare), key=lambda text: -shared[text])[:_RELEVANT_TEMPLATES]
    head = f"A log of {counted(count, 'line')}, such as: {shorten(sample[0].text, 200)}\nIts kinds of line:"
    return "\n- ".join((head, *common, *relevant))
