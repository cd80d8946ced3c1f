"""Choose a row's scorer, and build its gold answer."""

import json
import math
import re
from collections.abc import Callable
from string import ascii_uppercase
from typing import Any, Literal

from core.text.answers import normal_text, numbers_in, stated_answer
from core.text.strings import suggest
from tasksets import scorers
from tasksets.files.ifeval import ifeval_gold
from tasksets.files.row import Row, as_text
from tasksets.scorers import Gold, users_scorers
from tasksets.scorers.dates import is_moment
from tasksets.scorers.maths import is_formula
from tasksets.scorers.number import quantity

_OPTION = re.compile(r"(?m)(?:^ {0,4}\(?([A-Z])[).:]|(?<= )\(?([A-Z])\)) ")
_PAIRS = ({"yes": "", "no": ""}, {"true": "yes", "false": "no"}, {"valid": "", "invalid": ""})


def expected_text(row: Row) -> str:
    """The answer itself, where the column holds a worked solution as in GSM8K."""
    value = row.get("answer")
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError(f"the answer is {value}")
    text = as_text(value[0]) if isinstance(value, list) else row.text("answer")
    return (stated_answer(text) or text) if "####" in text or "\\boxed" in text else text


def listed_options(row: Row) -> dict[str, str]:
    """Options from a `choices` column, or from columns called A, B, C..."""
    listed = row.data("choices")
    if isinstance(listed, dict):
        if isinstance(listed.get("label"), list) and isinstance(listed.get("text"), list):
            listed = dict(zip(listed["label"], listed["text"], strict=True))
        return {str(label).upper(): as_text(text) for label, text in listed.items()}
    if listed is not None:
        texts = [as_text(item) for item in row.items("choices")]
        if len(texts) > len(ascii_uppercase):
            raise ValueError(f"there are more than {len(ascii_uppercase)} choices")
        pairs = zip(ascii_uppercase, texts, strict=False)
        return {label: re.sub(rf"^\(?{label}[).] ", "", text) for label, text in pairs}
    options = {label: as_text(row.cells[label.lower()]) for label in "ABCDEFGH" if label.lower() in row.cells}
    lettered = {"A", "B"} <= set(options) and expected_text(row).strip("()").upper() in options
    return options if lettered else {}


def options_in(prompt: str) -> dict[str, str]:
    marks = list(_OPTION.finditer(prompt))
    ends = [mark.start() for mark in marks[1:]] + [len(prompt)]
    options = {
        mark[1] or mark[2]: prompt[mark.end() : end].split("\n")[0].strip(" ,;")
        for mark, end in zip(marks, ends, strict=False)
    }
    return options if {"A", "B"} <= set(options) else {}


def _picked(row: Row, options: dict[str, str]) -> str | None:
    """The label that the answer names: by letter, by text, or by an index that counts from 0."""
    answer, labels = expected_text(row), list(options)
    letter = re.fullmatch(r"\(?([A-Za-z])(?:[).](?: .*)?)?", answer)
    if letter and letter[1].upper() in options:
        return letter[1].upper()
    by_text = [label for label, text in options.items() if normal_text(text) == normal_text(answer)]
    if answer in map(str, range(len(labels))) and row.source("choices"):
        worded = all(isinstance(choice, str) for choice in row.items("choices"))
        if not by_text or (worded and isinstance(row.get("answer"), int)):
            return labels[int(answer)]
    return answer if answer in options else by_text[0] if by_text else None


def _pair(row: Row) -> dict[str, str]:
    answer = normal_text(expected_text(row))
    return next((pair for pair in _PAIRS if answer in pair), {})


def _choice(row: Row) -> Gold:
    answer = expected_text(row)
    options = listed_options(row) or options_in(row.text("prompt"))
    if not options and _pair(row):
        return scorers.ChoiceGold(value=normal_text(answer), options=_pair(row))
    options = options or dict.fromkeys(ascii_uppercase, "")
    return scorers.ChoiceGold(value=_picked(row, options) or answer, options=options)


def _tolerance(row: Row, value: str = "") -> float:
    """A tolerance is absolute, or a percentage of the expected number."""
    if not (text := row.text("tolerance")):
        return 0
    numbers, expected = numbers_in(text), numbers_in(value)
    if len(numbers) != 1 or (text.endswith("%") and not expected):
        raise ValueError(f"the tolerance {text!r} is not a number")
    return float(numbers[0] * abs(expected[0]) / 100 if text.endswith("%") else numbers[0])


def _number(row: Row) -> Gold:
    text = expected_text(row)
    value, unit = quantity(text) or (text, "")
    return scorers.NumberGold(value=value, tolerance=_tolerance(row, str(value)), unit=unit)


def _aliases(row: Row) -> tuple[str, ...]:
    others = row.get("answer")[1:] if isinstance(row.get("answer"), list) else []
    return tuple(as_text(alias) for alias in (*others, *row.items("aliases")))


def _text(row: Row, *, exact: bool = False) -> Gold:
    return scorers.TextGold(value=expected_text(row), aliases=_aliases(row), exact=exact)


def _overlap(row: Row, kind: Literal["squad", "hotpotqa", "musique"]) -> Gold:
    return scorers.OverlapGold(kind=kind, value=expected_text(row), aliases=_aliases(row))


def _object(row: Row) -> Any:
    value = row.get("answer")
    try:
        return json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        return None


def _keywords(row: Row, mode: Literal["all", "any", "lenient", "patterns"]) -> Gold:
    groups = row.items("keywords") or row.items("answer")
    return scorers.KeywordsGold(
        groups=tuple(tuple(group) if isinstance(group, list) else (group,) for group in groups),
        mode=mode,
        negative_patterns=tuple(row.items("negative_patterns", split=False)),
        conclusion_patterns=tuple(row.items("conclusion_required", split=False)),
        reference=row.text("answer") or None,
    )


def _rules(row: Row) -> Gold:
    if row.source("instruction_id_list") and not row.source("answer"):
        return ifeval_gold(row)
    return scorers.RulesGold(reference=row.text("answer") or None)


_BUILDERS: dict[str, Callable[[Row], Gold]] = {
    "number": _number,
    "choice": _choice,
    "text": _text,
    "exact": lambda row: _text(row, exact=True),
    "fields": lambda row: scorers.FieldsGold(fields=_object(row), tolerance=_tolerance(row)),
    "schema": lambda row: scorers.SchemaGold(
        json_schema=row.data("schema"), reference=row.text("answer") or None
    ),
    "rules": _rules,
    "keywords": lambda row: _keywords(row, "all"),
    "keywords-any": lambda row: _keywords(row, "any"),
    "promptfoo": lambda row: _keywords(row, "patterns"),
    "lenient": lambda row: _keywords(row, "lenient"),
    "judge": lambda row: scorers.JudgeGold(reference=row.text("answer")),
    "no-gold": lambda row: scorers.NoGold(),
    "date": lambda row: scorers.DateGold(value=expected_text(row)),
    "math": lambda row: scorers.MathGold(value=expected_text(row)),
    "squad": lambda row: _overlap(row, "squad"),
    "hotpotqa": lambda row: _overlap(row, "hotpotqa"),
    "musique": lambda row: _overlap(row, "musique"),
    "ifeval": ifeval_gold,
    "calls": lambda row: scorers.CallsGold(calls=_object(row) if row.source("answer") else ()),
}
# SQuAD 2.0 has questions with no answer, and BFCL has requests that no function serves.
_MAY_LACK_AN_ANSWER = ("rules", "schema", "ifeval", "squad", "calls", "no-gold")


def _inferred(row: Row) -> str:
    if row.source("keywords"):
        # In the original Gemento's long-document format, the groups are spellings of one answer.
        spellings = row.source("keywords") == "scoring_keywords" and row.source("documents")
        return "keywords-any" if spellings else "keywords"
    answer = expected_text(row)
    if not answer:
        if row.source("schema"):
            return "schema"
        return "rules" if row.source("constraints") or row.source("instruction_id_list") else "text"
    if "{" in row.text("answer") and isinstance(_object(row), dict):
        return "fields"
    options = options_in(row.text("prompt"))
    if listed_options(row) or (options and _picked(row, options)) or re.fullmatch(r"\([A-Z]\)", answer):
        return "choice"
    if row.source("aliases") or (isinstance(row.get("answer"), list) and len(row.get("answer")) > 1):
        return "text"
    if _pair(row) and not options:
        return "choice"
    if is_moment(answer):
        return "date"
    return "number" if quantity(answer) else "math" if is_formula(answer) else "text"


def known_scorer(name: str) -> str:
    """The name as it is registered. Raises ValueError."""
    for candidate in (name, name.lower()):
        if candidate in _BUILDERS or candidate in users_scorers():
            return candidate
    raise ValueError(f"there is no scorer {name!r}. {suggest(name, {*_BUILDERS, *users_scorers()})}")


def users_gold(row: Row, scorer: str | None) -> scorers.CustomGold | None:
    """A user's scorer outranks a built-in one of its name, but is never inferred."""
    named = scorer or row.text("scorer")
    if named and (name := known_scorer(named)) in users_scorers():
        return scorers.CustomGold(name=name, expected=row.text("answer"))
    return None


def gold_of(row: Row, scorer: str | None) -> Gold:
    """The gold for a built-in scorer."""
    named = row.text("scorer")
    if named == "no-gold" and row.source("answer"):  # Someone has filled it in since.
        named = ""
    name = known_scorer(scorer or named or row.implied_scorer or _inferred(row))
    by_keywords = name in ("keywords", "keywords-any", "lenient", "promptfoo") and row.source("keywords")
    if not (row.source("answer") or by_keywords or name in _MAY_LACK_AN_ANSWER):
        raise ValueError(f"it has no answer (its filled columns are {', '.join(row.cells)})")
    return _BUILDERS[name](row)
