"""The templates that a log's lines were printed from, and the fields that they vary in.

The idea is Drain's (He et al., ICWS 2017): lines of one shape that share enough words are one template. The
drain3 package splits at spaces alone, gives no pattern to run in SQL, and pins old dependencies.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count, pairwise

from core.tables.grid import unique

CLOCK = r"\d\d?:\d\d:\d\d(?:[.,]\d+)?"
ISO_STAMP = rf"\d{{4}}[-/]\d\d[-/]\d\d[ T]+(?:{CLOCK}|\d\d:\d\d)"
WEB_STAMP = r"\d\d/[A-Z][a-z]{2}/\d{4}:\d\d:\d\d:\d\d"
DAY = r"\d{1,4}[-/.]\d\d?(?:[-/.]\d{1,4})?|(?:[A-Z][a-z]{2} )?[A-Z][a-z]{2} +\d\d?"
STAMP = rf"(?:{ISO_STAMP}|{WEB_STAMP}|(?:(?:{DAY}),? +)?{CLOCK})(?:Z| ?[-+]\d\d:?\d\d)?"
LEVEL = "TRACE|DEBUG|INFO|NOTICE|WARNING|WARN|ERROR|SEVERE|CRITICAL|FATAL"
_WHOLE = r"-?(?:0|[1-9]\d{0,11})"
NUMBER = rf"{_WHOLE}(?:\.\d{{1,6}})?"
_APART = r"""\s=,;()\[\]{}"'<>|"""
_WORD = rf"[^{_APART}]*[^{_APART}:.]"
_QUOTED = r'[^"]*'
_ADDRESS = r"\d{1,3}(?:\.\d{1,3}){3}"
_TOKEN = re.compile(
    rf"(?P<stamp>{STAMP})|(?P<level>\b(?:{LEVEL})\b)"
    rf"""|(?P<quoted>(?<=[ =]")(?![A-Z]+ \S+ HTTP)[^"]*(?="))"""
    rf"|(?P<word>{NUMBER}(?=(?:[mµn]?s|[kKMG]i?B|%)(?!\w))|{_ADDRESS}(?=:\d)|[^{_APART}:.](?:{_WORD})?)",
    re.ASCII,
)
_PATTERNS = {"stamp": STAMP, "level": f"(?:{LEVEL})"}
_PATTERNS |= dict.fromkeys(("quoted", "referrer", "agent"), _QUOTED)
_REQUEST = re.compile(
    rf'(?P<ip>\S+) - (?P<user>\S+) \[(?P<stamp>{STAMP})\] "(?P<method>[A-Z]+) (?P<path>\S+)'
    r' (?P<protocol>[^"]+)" (?P<status>\d+) (?P<bytes>\d+|-)'
    r'(?: "(?P<referrer>[^"]*)" "(?P<agent>[^"]*)")?$'
)
"""A line of a web server's access log, whose fields have well-known names."""
_WORDS = 30
"""What a line has beyond them is in no template."""
_ALIKE = 0.5
_FIELDS = 24


@dataclass(eq=False)
class Template:
    gaps: tuple[str, ...]
    """What stands before each word, and after the last."""
    kinds: tuple[str, ...]
    words: list[str | None]
    """None marks a slot."""
    lines: list[list[str]] = field(default_factory=list)
    names: dict[int, str] = field(default_factory=dict)

    def values(self, place: int) -> set[str]:
        return {line[place] for line in self.lines}

    def all_are(self, place: int, pattern: str) -> bool:
        return all(re.fullmatch(pattern, value) for value in self.values(place))

    def is_number(self, place: int) -> bool:
        free = self.kinds[place] not in _PATTERNS
        return free and self.all_are(place, f"{NUMBER}|-") and self.values(place) != {"-"}

    @cached_property
    def parts(self) -> list[str]:
        """Patterns for its gaps and words in turn, which together match its lines."""
        gaps = [r"\s+".join(map(re.escape, gap.split(" "))) for gap in self.gaps]
        words = [re.escape(word) if word else self._slot(place) for place, word in enumerate(self.words)]
        end = "" if len(words) == _WORDS else r"\s*$"
        return [*(part for pair in zip(gaps, words, strict=False) for part in pair), gaps[-1] + end]

    def _slot(self, place: int) -> str:
        """As narrow as its values allow. A line with another kind of value gets a template of its own."""
        if self.kinds[place] in _PATTERNS:
            return _PATTERNS[self.kinds[place]]
        narrow = (f"(?:{one}|-)" for one in (_WHOLE, NUMBER, _ADDRESS) if self.all_are(place, f"{one}|-"))
        return next(narrow, _WORD if self.kinds[place] == "word" else r'[^\s"]+')

    def __str__(self) -> str:
        shown = []
        for place, (kind, word) in enumerate(zip(self.kinds, self.words, strict=True)):
            if kind == "level" and len(self.values(place)) == 1:
                word = self.lines[0][place]
            name = {"stamp": "time", "level": "level"}.get(kind) or self.names.get(place)
            named = name and (place in self.names or not word)
            shown += [self.gaps[place], f"<{name}>" if named else word or "*"]
        return "".join((*shown, self.gaps[-1]))


def find_templates(lines: Iterable[str]) -> list[Template]:
    """The commonest first."""
    shapes: dict[object, list[Template]] = defaultdict(list)
    for line in lines:
        line = line[:2_000].rstrip()
        if request := _REQUEST.match(line):
            tokens = [(k, *request.span(k)) for k in _REQUEST.groupindex if request[k] is not None]
        else:
            tokens = [(token.lastgroup or "", *token.span()) for token in _TOKEN.finditer(line)][:_WORDS]
        edges = [0, *(edge for token in tokens for edge in token[1:]), len(line)]
        gaps = [re.sub(r"\s+", " ", line[a:b]) for a, b in zip(edges[::2], edges[1::2], strict=True)]
        gaps[-1] *= len(tokens) < _WORDS
        kinds, texts = tuple(kind for kind, *_ in tokens), [line[start:end] for _, start, end in tokens]
        words = [
            None if kind != "word" or gap.endswith("=") or re.search(r"\d", text) else text
            for text, kind, gap in zip(texts, kinds, gaps, strict=False)
        ]
        others = shapes[tuple(gaps), kinds]
        template = max(others[:50], key=lambda other: _likeness(words, other), default=None)
        if template is None or _likeness(words, template) < _ALIKE:
            others.append(template := Template(tuple(gaps), kinds, words))
        template.words = [a if a == b else None for a, b in zip(words, template.words, strict=True)]
        template.lines.append(texts)
    return sorted((one for group in shapes.values() for one in group), key=lambda one: -len(one.lines))


def _likeness(words: list[str | None], template: Template) -> float:
    """The share of its words that the line has. What stands before `=` names a field, and must agree."""
    pairs = list(zip(words, template.words, template.gaps[1:], strict=True))
    if any(a != b for a, b, gap in pairs if gap.startswith("=")):
        return 0
    differ = [a is not None and b is not None and a != b for a, b, _ in pairs]
    if any(a and b for a, b in pairwise(differ)):  # Another phrase, and not another value.
        return 0
    shared = sum(a is not None and a == b for a, b, _ in pairs)
    fixed = sum(b is not None for _, b, _ in pairs)
    return shared / fixed if fixed else float(not any(words))


@dataclass
class Field:
    name: str
    numeric: bool
    places: dict[Template, int] = field(default_factory=dict)
    values: set[str] = field(default_factory=set)
    keys: set[object] = field(default_factory=set)
    names: Counter[str] = field(default_factory=Counter)


def find_fields(templates: list[Template], taken: list[str]) -> list[Field]:
    """Slots are one field where they have the same name, the same opening or much the same words in them."""
    fields: list[Field] = []
    for template in templates:
        for place, word in enumerate(template.words):
            if word is not None or template.kinds[place] in ("stamp", "level"):
                continue
            name, numeric, values = _name(template, place), template.is_number(place), template.values(place)
            keys = {name or None, (template.gaps[: place + 2], *template.words[:place])} - {None}
            named = template.gaps[place].endswith(("=", '="')) or name == template.kinds[place]
            for one in (one for one in fields if template not in one.places):
                alike = name in one.keys if named else keys & one.keys and one.numeric == numeric
                overlaps = 2 * len(values & one.values) >= min(len(values), len(one.values))
                if alike or (overlaps and not (named or numeric)):
                    break
            else:
                fields.append(one := Field(name, numeric))
            one.numeric &= numeric or values == {"-"}
            one.names[name] += len(template.lines) * (1_000 if named else 1)
            one.places[template] = place
            one.values |= values
            one.keys |= keys
    fields = sorted(fields, key=lambda one: -sum(len(t.lines) for t in one.places))[:_FIELDS]
    numbers = count(1)
    for one in fields:
        # A name that only some of its templates suggest would mislead about the others.
        ((name, weight),) = one.names.most_common(1)
        one.name = name if name and weight > 0.6 * one.names.total() else f"field{next(numbers)}"
    names = unique([*taken, *(one.name for one in fields)])[len(taken) :]
    for one, name in zip(fields, names, strict=True):
        one.name = name
        for template in templates:
            # A rare template may never have varied where the others do.
            same = [place for place, word in enumerate(template.words) if word in one.values]
            free = [place for place in same if place not in template.names]
            if template not in one.places and len(free) == 1 and len(template.lines) < 10:
                one.places[template] = free[0]
            if template in one.places:
                template.names[one.places[template]] = name
    return fields


def _name(template: Template, place: int) -> str:
    """From the words around it, such as `took_ms` or `login_for`."""
    if template.kinds[place] in _REQUEST.groupindex:
        return template.kinds[place]
    around = [None, None, *template.words, None][place : place + 4]
    earlier, before, _, after = (re.sub(r"\W+", "_", word or "").strip("_").lower() for word in around)
    if template.gaps[place].endswith(("=", '="')):
        return before
    if template.all_are(place, _ADDRESS):
        return "ip"
    if template.is_number(place):
        closes = len(template.words) == place + 2 or len(after) <= 5 or not before
        after = after if closes and template.gaps[place + 1] in ("", " ") else ""
        plain = len(before) > 2 and after not in ("ms", "s", "kb", "mb", "gb", "bytes")
        return before if plain and len(template.words) > place + 2 else f"{before}_{after}".strip("_")
    opening, after_next = set(template.kinds[:place]), template.gaps[place + 2 : place + 3]
    if opening and opening <= {"stamp", "level"} and after_next in ((": ",), ("[",)):
        return "host"  # As syslog writes it: the time, the host, the program.
    stems = {re.sub(r"[-_]?\d+$", "", value).lower() for value in template.values(place)}
    if len(stems) == 1 and len(template.values(place)) > 1 and (stem := stems.pop()).isalpha():
        return stem  # worker-1, worker-2
    if template.gaps[place] != " ":
        return ""
    joins = before in ("for", "by", "to", "from", "in", "on", "at", "as")
    return f"{earlier}_{before}" if earlier and joins else before
