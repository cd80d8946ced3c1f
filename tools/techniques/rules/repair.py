"""Mending a reply's form by rule. It cuts and re-dresses what the model wrote, and invents nothing."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

import regex

from core.basics import limits
from core.constraints import measure
from core.constraints.check import broken_rules
from core.constraints.json_data import parse_json
from core.constraints.patterns import found
from core.constraints.rule import Rule
from core.text.json_reader import read_object
from core.text.sentences import sentences

_DEPTH = 3
_MOST_TRIES = 150
_LONGEST_REPLY = 20_000
_ITEM = re.compile(r"(?:[-*•+]|\d{1,3}[.)])\s+")
_ATTRIBUTION = re.compile(r"(?i)^(?:according to|based on) [^,]{1,60}, ")
_AFTERTHOUGHT = re.compile(r", (?:which|up from|down from|according to|as|not)\b.{0,200}(?=\.$)")
_JOINING_WORDS = {
    "the",
    "a",
    "an",
    "is",
    "are",
    "was",
    "were",
    "it",
    "of",
    "in",
    "on",
    "at",
    "to",
    "by",
    "current",
}
_LONGEST_GIST = 5
_UNWORKED = re.compile(r'": ?[\d.]{1,30} ?[-+*/x] ?[\d(]')
_LEAD_IN = re.compile(
    r"(?i)(?:sure|certainly|of course|okay|here(?:'s| is| are))\b[^\n:]{0,160}[:!.]\s*\n|[^\n]{0,200}:\s*\n"
)


def repair(rules: Sequence[Rule], text: str, prompt: str = "") -> str:
    """The variant of the text that breaks the fewest rules, by the fewest changes. Itself, if none helps."""
    best, fewest = text, len(broken_rules(rules, text))
    if not fewest or len(text) > _LONGEST_REPLY:
        return text
    # The lead-in goes first, or trimming to one sentence would keep only "Sure, here it is".
    level = [_bare(text)]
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
            following += [
                new.strip() for rule in broken for new in _MOVES.get(rule.kind, _none)(rule, variant)
            ]
            if any(rule.kind in ("words", "characters") for rule in broken):
                following += _without_echo(variant, prompt)
        level = following if fewest else []
    return best


def _bare(text: str) -> str:
    if fenced := re.search(r"```[\w-]*\n(.+?)```", text, re.DOTALL):
        text = fenced[1]
    elif lead_in := _LEAD_IN.match(text):
        text = text[lead_in.end() :]
    text = text.replace("**", "").strip()
    return text[1:-1] if text[:1] + text[-1:] == '""' and text.count('"') == 2 else text


def _none(rule: Rule, text: str) -> Iterator[str]:
    yield from ()


def _shorter(rule: Rule, text: str) -> Iterator[str]:
    """Whole sentences off the end. Never part of one."""
    end, cuts = 0, []
    for sentence in sentences(text)[:40]:
        end = text.index(sentence, end) + len(sentence)
        cuts.append(text[:end])
    yield from reversed(cuts[:-1])


def _without_echo(text: str, prompt: str) -> Iterator[str]:
    """A sentence without the words, at either end, that only say the question again."""
    if len(sentences(text)) != 1:
        return
    yield _AFTERTHOUGHT.sub("", _ATTRIBUTION.sub("", text))
    asked = set(re.findall(r"\w+", prompt.casefold())) | _JOINING_WORDS
    words = text.rstrip(".").split()
    own = [at for at, word in enumerate(words) if not set(re.findall(r"\w+", word.casefold())) <= asked]
    # A longer run is a text in its own right, and not the answer to a question.
    if own and own[-1] - own[0] < _LONGEST_GIST:
        yield " ".join(words[own[0] : own[-1] + 1]).rstrip(",") + "."


def _without_banned(rule: Rule, text: str) -> Iterator[str]:
    for sentence in sentences(text):
        if any(measure.occurrences(value, sentence) for value in rule.values):
            text = re.sub(rf"{re.escape(sentence)}\s*", "", text)
    yield text


def _items(rule: Rule, text: str) -> Iterator[str]:
    """The reply's list, under the marks and up to the length that the rule wants."""
    if rule.kind == "lines":
        with suppress(ValueError):
            yield json.dumps(parse_json(text), ensure_ascii=False)
    lines = measure.lines(text)
    items = [_ITEM.sub("", line, count=1) for line in lines if _ITEM.match(line)] or lines
    for parts in (items, [sentence for item in items for sentence in sentences(item)]):
        marks = measure.LIST_MARKS[rule.kind]
        yield "\n".join(marks.format(n) + part for n, part in enumerate(parts[: rule.max], 1))


def _matching_part(rule: Rule, text: str) -> Iterator[str]:
    unmarked = "\n".join(_ITEM.sub("", line, count=1).strip('",') for line in measure.lines(text))
    try:
        yield from (variant for variant in _respelt(text) if found(rule.text, variant, whole=True))
        for variant in (text, unmarked, re.sub(r'"?[,;.] +(?:and )?"?(?=\w+:)', "\n", unmarked)):
            matches = {match[0] for match in regex.finditer(rule.text, variant, timeout=limits.REGEX_SECONDS)}
            # Choosing among several would be answering for the model.
            if len(matches) == 1 and not _is_example(part := matches.pop(), rule):
                yield part
    except TimeoutError:
        return


def _respelt(text: str) -> Iterator[str]:
    """With other marks between the items of a list, or with a zero before each lone digit."""
    text = text.rstrip(".")
    for mark in (",", ", ", ";", "; ", "|", " | ", " > ", " "):
        yield re.sub(r" ?(?:[;|]|,(?!\d{3}\b)) ?", mark, text)
    yield re.sub(r"(?<![\w.])(?=\d[-/:])|(?<=\d[-/])(?=\d\b)", "0", text)


def _is_example(part: str, rule: Rule) -> bool:
    return len(part) > 2 and part in rule.wording


def _matching_lines(rule: Rule, text: str) -> Iterator[str]:
    lines = measure.lines(text)
    try:
        for variant in (lines, ["- " + _ITEM.sub("", line, count=1) for line in lines]):
            yield "\n".join(line for line in variant if found(rule.text, line, whole=True))
    except TimeoutError:
        return


def _only_option(rule: Rule, text: str) -> Iterator[str]:
    named = [value for value in rule.values if measure.occurrences(value, text)]
    if len(named) == 1 and not re.search(rf"(?i)(?:\bnot|n't) (?:\w+ ){{0,2}}{re.escape(named[0])}\b", text):
        yield named[0]


def _json(rule: Rule, text: str) -> Iterator[str]:
    # A lenient reading of `"total": 4 * 7` would keep the 4.
    if text.startswith("[") or _UNWORKED.search(text) or (data := read_object(text)) is None:
        return
    spelling = {key.lower(): key for key in rule.values}
    data = {spelling.get(key.lower(), key): value for key, value in data.items()}
    yield json.dumps(data, ensure_ascii=False)
    wanted = (rule.json_schema or {}).get("properties", {})
    for key, value in data.items():
        numeric = isinstance(wanted.get(key), dict) and wanted[key].get("type") in ("number", "integer")
        if numeric and (
            number := re.fullmatch(r"\D{0,3}?(-?[1-9][\d,]{0,20}(?:\.\d{1,9})?|0)\D{0,20}", str(value))
        ):
            data[key] = json.loads(number[1].replace(",", ""))
    yield json.dumps(data, ensure_ascii=False)


def _csv(rule: Rule, text: str) -> Iterator[str]:
    cells = ([cell.strip(' "') for cell in re.split("[,|]", line.strip("|"))] for line in measure.lines(text))
    rows = [",".join(row) for row in cells if len(row) > 1 and any(re.search(r"\w", cell) for cell in row)]
    yield "\n".join(rows)
    if rows and rows[0].casefold() != (header := ",".join(rule.values)).casefold():
        yield "\n".join((header, *rows))


def _opening(rule: Rule, text: str) -> Iterator[str]:
    if (at := text.casefold().find(rule.text.casefold())) > 0:
        yield text[at:]
    elif rule.text.endswith((":", ",", "!", ".")):  # A label or greeting; other words would not join up.
        yield f"{rule.text} {text}"


def _closing(rule: Rule, text: str) -> Iterator[str]:
    if (at := text.rfind(rule.text)) > 0:
        yield text[: at + len(rule.text)]
    elif rule.text[0].isupper():
        yield f"{text} {rule.text}"


_MOVES: dict[str, Callable[[Rule, str], Iterator[str]]] = {
    **dict.fromkeys(("words", "sentences", "characters", "paragraphs"), _shorter),
    **dict.fromkeys(("bullets", "numbered", "lines"), _items),
    "exclude": _without_banned,
    "pattern": _matching_part,
    "each_line": _matching_lines,
    "one_of": _only_option,
    "json": _json,
    "csv": _csv,
    "starts_with": _opening,
    "ends_with": _closing,
    "lowercase": lambda rule, text: iter([text.lower()]),
    "uppercase": lambda rule, text: iter([text.upper()]),
    "no_commas": lambda rule, text: iter([text.replace(",", "")]),
    "quoted": lambda rule, text: iter([f'"{text}"']),
}
