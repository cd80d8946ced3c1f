"""Mending a reply's form by rule: its marks, case and layout. Only the model may shorten or reword it."""

import csv
import io
import itertools
import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction

import regex

from core.basics import limits
from core.constraints.check import broken_rules
from core.constraints.guesses import are_guessed
from core.constraints.rule import Rule
from core.engine.context import Outcome, StepContext
from core.plugins.declare import check
from core.text import measure
from core.text.answers import stated_answer, undressed
from core.text.json_data import parse_json
from core.text.json_reader import read_object
from core.text.numbers import read_numbers
from core.text.patterns import found
from core.text.sentences import is_negated, sentences
from tools.maths.expression import json_number

_DEPTH = 3
_MOST_TRIES = 150
_LONGEST_REPLY = 20_000
_ITEM = re.compile(r"^(?:[-*•+]|\d{1,3}[.)])\s+")
_UNWORKED = re.compile(r'": ?[\d.]{1,30} ?[-+*/x] ?[\d(]')
_LEAD_IN = re.compile(
    r"(?i)(?:(?:sure|certainly|of course|okay)[,!.]? ?)?"
    r"(?:here(?:'s| is| are| it is)\b[^\n:]{0,160}:)?(?<=.)\s*\n"
)
# Only after these is a part the answer itself, and not "more than 5" or "the day after 2011-10".
_LEADS_TO_IT = re.compile(r"(?i)(?:^|[:=]|\b(?:is|are|was|were|be|equals))[\s\"]*$")
_CLAUSE_END = re.compile(r"[,;:.!\n]| [-–—] ")


@check
async def mend_form(ctx: StepContext) -> Outcome:
    """Change the answer's marks and layout where that makes it keep more of the rules."""
    task, answer = ctx.task, ctx.tattoo.answer
    mended = answer and repair(task.constraints, answer, task.locale)
    summary = "The form is left as it is." if mended == answer else f"Mended the form:\n{mended}"
    return Outcome(ctx.tattoo.replace(answer=mended), summary)


def repair(rules: Sequence[Rule], text: str, locale: str = "") -> str:
    """The variant of the text that breaks the fewest rules, by the fewest changes. Itself, if none helps."""
    best, fewest = text, len(broken_rules(rules, text))
    if not fewest or are_guessed(rules) or len(text) > _LONGEST_REPLY:
        return text
    level = [_bare(text, rules)]
    seen: set[str] = set()
    for _ in range(_DEPTH + 1):
        following = []
        for variant in level:
            if not variant or variant in seen or len(seen) >= _MOST_TRIES:
                continue
            seen.add(variant)
            broken = broken_rules(rules, variant)
            if len(broken) < fewest:
                best, fewest = variant, len(broken)
            following += [new.strip() for rule in broken for new in _variants(rule, variant, locale)]
        level = following if fewest else []
    return best


def _bare(text: str, rules: Sequence[Rule]) -> str:
    fenced = re.findall(r"```[\w-]*\n(.+?)```", text, re.DOTALL)
    if len(fenced) == 1 and any(rule.kind in ("json", "csv") for rule in rules):
        text = fenced[0]
    elif lead_in := _LEAD_IN.match(text):
        text = text[lead_in.end() :]
    text = re.sub(r"(?<!\w)\*\*(?=\S)([^*\n]+)\*\*", r"\1", measure.unfenced(text))
    return text[1:-1] if text[:1] + text[-1:] == '""' and text.count('"') == 2 else text


def _variants(rule: Rule, text: str, locale: str) -> Iterator[str]:
    if rule.kind == "json":
        yield from _json(rule, text, locale)
    elif rule.kind in _MOVES:
        yield from _MOVES[rule.kind](rule, text)


def _items(rule: Rule, text: str) -> Iterator[str]:
    """The reply's list, under the marks that the rule wants. A line that is no item stays as it is."""
    if rule.kind == "lines":
        with suppress(ValueError):
            yield json.dumps(parse_json(text), ensure_ascii=False)
    lines, marks = measure.lines(text), measure.LIST_MARKS[rule.kind]
    if any(map(_ITEM.match, lines)):
        count = itertools.count(1)
        yield "\n".join(_ITEM.sub(lambda _: marks.format(next(count)), line) for line in lines)
        return
    for parts in (lines, [sentence for line in lines for sentence in sentences(line)]):
        yield "\n".join(marks.format(n) + part for n, part in enumerate(parts, 1))


def _matching_part(rule: Rule, text: str) -> Iterator[str]:
    """The reply with other marks, or the one part in the wanted form, if the reply ends on it."""
    unmarked = "\n".join(_ITEM.sub("", line).strip('",') for line in measure.lines(text))
    try:
        yield from (variant for variant in _respelt(text) if found(rule.text, variant, whole=True))
        for variant in (text, unmarked, re.sub(r'"?[,;.] +(?:and )?"?(?=\w+:)', "\n", unmarked)):
            matches = list(regex.finditer(rule.text, variant, timeout=limits.REGEX_SECONDS))
            # Choosing among several would be answering for the model.
            if len({match[0] for match in matches}) != 1 or _is_example(matches[0][0], rule):
                continue
            before, after = variant[: matches[-1].start()], variant[matches[-1].end() :]
            if _LEADS_TO_IT.search(before) and not after.strip(' ."') and not is_negated(before):
                yield matches[0][0]
    except TimeoutError:
        return


def _respelt(text: str) -> Iterator[str]:
    """With other marks between the items of a list, or with a zero before each lone digit."""
    text = text.rstrip(".")
    comma = r",(?!\d{3}\b)" if re.search(r"\d,\d+,\d", text) else r",(?!\d)"  # 1,5 may be one number.
    for mark in (",", ", ", ";", "; ", "|", " | ", " > ", " "):
        yield re.sub(rf" ?(?:[;|]|{comma}) ?", mark, text)
    yield re.sub(r"(?<![\w.])(?=\d[-/:])|(?<=\d[-/])(?=\d\b)", "0", text)


def _is_example(part: str, rule: Rule) -> bool:
    return len(part) > 2 and part in rule.wording


def _as_bullets(rule: Rule, text: str) -> Iterator[str]:
    yield "\n".join("- " + _ITEM.sub("", line) for line in measure.lines(text))


def _only_option(rule: Rule, text: str) -> Iterator[str]:
    """An option that opens or closes the reply as a clause of its own. "It has no factors" is not no."""
    clauses = [undressed(part) for part in _CLAUSE_END.split(stated_answer(text) or text) if part.strip()]
    named = [value for value in rule.values if undressed(value) in clauses]
    if len(named) != 1:
        return
    # In "Spam: no" and "It is not, as it seems, spam" the rest takes the option back.
    taken_back = is_negated(" ".join(clauses)) and undressed(named[0]) not in ("yes", "no")
    if undressed(named[0]) in (clauses[0], clauses[-1]) and not taken_back:
        yield named[0]


def _json(rule: Rule, text: str, locale: str) -> Iterator[str]:
    # A lenient reading of `"total": 4 * 7` would keep the 4.
    if text.startswith("[") or _UNWORKED.search(text) or (data := read_object(text)) is None:
        return
    spelling = {key.lower(): key for key in rule.values}
    data = {spelling.get(key.lower(), key): value for key, value in data.items()}
    yield json.dumps(data, ensure_ascii=False)
    wanted = (rule.json_schema or {}).get("properties", {})
    for key, value in data.items():
        numeric = isinstance(wanted.get(key), dict) and wanted[key].get("type") in ("number", "integer")
        if numeric and isinstance(value, str) and (number := _only_number(value, locale)) is not None:
            data[key] = json_number(number)
    yield json.dumps(data, ensure_ascii=False)


def _only_number(text: str, locale: str) -> Fraction | None:
    """None if there is more than a currency sign beside it, as the field may be in another unit."""
    numbers = read_numbers(text, locale, prose=True)
    alone = len(numbers) == 1 and not (text[: numbers[0].start] + text[numbers[0].end :]).strip(" $€£¥")
    return numbers[0].value if alone else None


def _csv(rule: Rule, text: str) -> Iterator[str]:
    """A Markdown table as CSV, and rows under the header that they lack."""
    rows = []
    for line in measure.lines(text):
        if "|" not in line:
            rows.append(line)
        elif line.strip("|-: "):
            out = io.StringIO()
            csv.writer(out).writerow(cell.strip() for cell in line.strip("|").split("|"))
            rows.append(out.getvalue().strip())
    yield "\n".join(rows)
    if rows and rows[0].casefold() != (header := ",".join(rule.values)).casefold():
        yield "\n".join((header, *rows))


def _opening(rule: Rule, text: str) -> Iterator[str]:
    # A label or greeting; other words would not join up.
    if rule.text.endswith((":", ",", "!", ".")) and not measure.occurrences(rule.text, text):
        yield f"{rule.text} {text}"


def _closing(rule: Rule, text: str) -> Iterator[str]:
    if rule.text[0].isupper() and not measure.occurrences(rule.text, text):
        yield f"{text} {rule.text}"


_MOVES: dict[str, Callable[[Rule, str], Iterator[str]]] = {
    **dict.fromkeys(("bullets", "numbered", "lines"), _items),
    "pattern": _matching_part,
    "each_line": _as_bullets,
    "one_of": _only_option,
    "csv": _csv,
    "starts_with": _opening,
    "ends_with": _closing,
    "lowercase": lambda rule, text: iter([text.lower()]),
    "uppercase": lambda rule, text: iter([text.upper()]),
    "no_commas": lambda rule, text: iter([re.sub(r"(?<!\d),(?=\s)", "", text)]),
    "quoted": lambda rule, text: iter([f'"{text}"']),
}
