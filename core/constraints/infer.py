"""Pick up the constraints that a typed prompt states plainly.

A wrong rule makes a harness reject good replies, so a phrase counts only inside an instruction about the
reply, and anything doubtful is left alone.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from pydantic import ValidationError

from core.constraints.amounts import AMOUNT, bounds, to_number, with_amounts_in_digits
from core.constraints.instructions import QUOTE, Instruction, instructions
from core.constraints.rule import Rule

_Fields = Iterator[dict[str, Any]]

_UNITS = {
    "word": "words", "sentence": "sentences", "line": "lines", "paragraph": "paragraphs",
    "character": "characters", "bullet": "bullets", "bullet point": "bullets",
    "numbered step": "numbered", "numbered item": "numbered", "numbered point": "numbered",
    "numbered line": "numbered",
}  # fmt: skip
_UNIT = "|".join(sorted(_UNITS, key=len, reverse=True))
_COUNT = re.compile(
    rf"(?P<lead>\b\w+ )?(?<![\w.,-]){AMOUNT}(?: (?:short|full|complete|markdown))?[ -](?P<unit>{_UNIT})s?\b"
    r"(?P<tail> or (?:fewer|less|more|longer)| at (?:most|least)| max(?:imum)?\b| minimum)?",
    re.I,
)
# What follows shows that the count is of a part, of the input, or of special words.
_NOT_THE_REPLY = re.compile(
    r"(?: long)?,? (?:each|per|apiece|for (?:each|every)|in (?:each|every|all|cap|bold|ital)|(?:of|from) "
    r"(?:code|the|this)|below|above|with all|that (?:are|start|begin|end|rhyme)|starting|break|before|after)",
    re.I,
)
_OF_A_PART = re.compile(
    r"\b(?:each|every|per|first|last|second|third|final|title|subject|heading|headline|then"
    r"|no \w+ (?:may|should|must|can))\b",
    re.I,
)
# The word before an amount. After any other, as in "to type at least 500 words", it counts something else.
_LEAD = r"in|write|use|using|as|give|me|only|just|into|have|a|with(?! \S+ lines)"
_LEAD_OF_BOUND = (
    rf"{_LEAD}|with|an|of|to|it|be|is|has|contains?|containing|include|provide|list|not|and|but"
    r"|answer|response|reply|summary"
)
_NO = (
    r"(?:do not|don't|never|not|without|avoid|no|cannot|can't|shouldn't|mustn't|refrain from|not allowed to)"
)
_USE = r"(?:us(?:e|ing)|includ(?:e|ing)|contain(?:ing)?|mention(?:ing)?|say(?:ing)?)"
_NEGATED = re.compile(rf"\b{_NO}\b", re.I)
_QUOTES = rf"{QUOTE}(?:(?:,? (?:and|or|nor)|,)? {QUOTE})*"
_NAMED = r"(?:(?:the|these|any of the|any of these|both) )?(?:following )?(?:key ?words?|words?|phrases?):?"
_ITEM = rf"(?:{QUOTE}|\w+)(?: \([\w ]{{1,30}}\))?"
_ITEMS = rf"{_ITEM}(?:, {_ITEM})*(?:,? (?:and|or) {_ITEM})?(?=[.;!]?$|,? and nothing)"
_REPLY = r"(?:(?:your|the) (?:entire |whole )?(?:reply|response|answer|output)|it)"
_PHRASE = r"(?:exactly )?(?:(?:the|this|these) (?:exact )?(?:words?|phrase|sentence|question|line|text))?:? ?"
_CLAUSE = (
    r"(?:^|, |\b(?:and|must|should|please) |^write an? (?:\w+ )?(?:note|story|reply|email|letter) that )"
)
_CASE = r"(?:all|only|entirely|in|use)(?: in)?(?: english)?[ -]"
_FORMS = {
    "lowercase": rf"\b{_CASE}lower[ -]?case\b(?! words?)|\b{_NO} (?:{_USE} )?(?:any )?capital letters\b",
    "uppercase": rf"\b{_CASE}(?:upper[ -]?case|capital letters|caps|capitals)\b(?! words?)",
    "no_commas": rf"\b{_NO} (?:{_USE} )?(?:any )?commas?\b(?! (?:in (?:the )?num|between|after|before))",
    "quoted": rf"\b(?:wrap|put|enclose) {_REPLY} (?:in|with|inside) double quot",
    "title": r"\btitle\b.{0,40}\bdouble ang(?:le|ular) brackets",
}


def infer_rules(prompt: str) -> tuple[Rule, ...]:
    """The rules that the prompt states beyond doubt. A kind that is stated in two ways is dropped."""
    orders = list(instructions(prompt))
    # "Write a line. Then write three more" counts parts of the reply.
    staged = any(re.match(r"(?i)(?:and )?then write\b", order.text) for order in orders)
    readers = (*(() if staged else (_counts,)), _vocabulary, _frequency, _edges, _forms, _json, _one_of)
    rules: list[Rule] = []
    for fields in (fields for order in orders for reader in readers for fields in reader(order)):
        with suppress(ValidationError):
            if (rule := Rule(**fields)) not in rules:
                rules.append(rule)
    return tuple(rule for rule in rules if not any(_clash(rule, other) for other in rules))


def _clash(one: Rule, other: Rule) -> bool:
    if {one.kind, other.kind} == {"lowercase", "uppercase"}:
        return True
    if one.kind != other.kind:
        return False
    if one.kind in ("starts_with", "ends_with"):
        return one.text != other.text
    return one.text == other.text and not (one.allows(other.min or 0) or other.allows(one.min or 0))


def _counts(instruction: Instruction) -> _Fields:
    text = with_amounts_in_digits(instruction.text)
    for match in _COUNT.finditer(text):
        kind, lead = _UNITS[match["unit"].lower()], (match["lead"] or "").strip().lower()
        before = text[: match.start("amount")]
        if _NOT_THE_REPLY.match(text, match.end()) or _OF_A_PART.search(before):
            continue
        bare = not (match["relation"] or match["upper"] or match["plus"] or match["tail"])
        # "A 300-word essay" is a rough size, and "write three words" may be only part of the reply.
        rough = kind == "characters" or (kind == "words" and (lead != "in" or to_number(match["n"]) > 20))
        leads = _LEAD if bare else _LEAD_OF_BOUND
        if (bare and rough) or ((bare or lead) and not re.match(rf"(?:{leads}) ", match[0], re.I)):
            continue
        negated = re.search(rf"\b{_NO} (?:\w+ )?$", before, re.I) is not None
        if limits := bounds(match, match["tail"] or "", negated=negated):
            yield {"kind": kind, **limits}


def _vocabulary(instruction: Instruction) -> _Fields:
    listed = rf"(?:{_NAMED} (?P<bare>{_ITEMS})|(?:{_NAMED} )?(?P<quoted>{_QUOTES}))"
    text = instruction.text
    for match in re.finditer(rf"\b(?P<verb>{_USE}|avoid|without) {listed}", text, re.I):
        before, items = text[: match.end("verb")], match["bare"] or match["quoted"]
        after = with_amounts_in_digits(text[match.end() :])
        if _OF_A_PART.search(before) or re.match(rf"(?i) (?:{AMOUNT}|once|twice|as|to|for|instead)\b", after):
            continue
        if re.search(rf"\b{_NO}(?: \w+)?$", before, re.I):
            yield {"kind": "exclude", "values": instruction.items(items)}
            continue
        optional = " or " in items or "any of" in match[0] or _NEGATED.search(before.rpartition(" and ")[2])
        if re.search(_NAMED, match[0], re.I) and not optional:
            yield {"kind": "include", "values": instruction.items(items)}


def _frequency(instruction: Instruction) -> _Fields:
    times = rf"(?:(?:should|must) appear )?{AMOUNT}(?: times?\b|(?<=ce)\b)(?! or\b| in (?:each|every))"
    text = with_amounts_in_digits(instruction.text)
    for match in re.finditer(rf"\b(?:key)?word (?P<word>{QUOTE}|[^\W\d]\w*) {times}", text, re.I):
        negated = _NEGATED.search(text[: match.start()].rpartition(" and ")[2]) is not None
        if limits := bounds(match, "", negated=negated):
            yield {"kind": "frequency", "text": instruction.items(match["word"])[0], **limits}


def _edges(instruction: Instruction) -> _Fields:
    # "Answer: <number>" is a form to fill in, not the words to write.
    blank = r"[<\[{]|\.\.\.|…|__|\b[XN]\b"
    edges = (("starts_with", "start|begin", blank), ("ends_with", "end|finish", f"{blank}|:$"))
    alone = r"(?!,? (?:or|followed|and then|and the|and your)\b)"
    for kind, verb, form in edges:
        order = rf"{_CLAUSE}(?:{verb})s?(?: {_REPLY})? with {_PHRASE}({QUOTE}){alone}"
        match = re.search(order, instruction.text, re.I)
        if match and not _OF_A_PART.search(instruction.text[: match.start()]):
            phrase = instruction.items(match[1])[0]
            if not re.search(form, phrase):
                yield {"kind": kind, "text": phrase}


def _one_of(instruction: Instruction) -> _Fields:
    options = rf"yes or no|true or false|{QUOTE}(?:, {QUOTE})*,? or {QUOTE}"
    order = rf"(?:answer|reply|respond)(?: with| only| just){{0,3}} ({options})(?: only)?[.!]?"
    match = re.fullmatch(order, instruction.text, re.I)
    if match and re.search(r"\b(?:only|just)\b", match[0], re.I):
        yield {"kind": "one_of", "values": instruction.items(match[1])}


def _forms(instruction: Instruction) -> _Fields:
    text = instruction.text
    for kind, pattern in _FORMS.items():
        match = re.search(pattern, text, re.I)
        if not match or _OF_A_PART.search(text[: match.start()]):
            continue
        uncounted = _COUNT.sub("", with_amounts_in_digits(text))
        partial = re.search(r"\b(?:words?|names?|some|keys?|values?|except)\b", uncounted, re.I)
        negated = re.search(rf"\b{_NO} (?:\w+ ){{0,2}}$", text[: match.start()], re.I)
        about_digits = kind == "no_commas" and re.search(r"\b(?:numbers?|digits?|integer)\b", text, re.I)
        if not (about_digits or (kind.endswith("case") and (partial or negated))):
            yield {"kind": kind}


def _json(instruction: Instruction) -> _Fields:
    lead = r"(?:in|into|as|with|return|output|use|only|be)"
    form = rf"\b{lead} (?:(?:an?|one|single|valid|strict|only) ){{0,3}}JSON\b(?! (?:lines|file|schema|below))"
    match = re.search(form, instruction.text, re.I)
    about_json = r"\b(?:explain|describe|function|script|program|code that|why|how)\b"
    if not match or re.search(rf"{about_json}|\b{_NO} (?:\w+ )?$", instruction.text[: match.start()], re.I):
        return
    keys = re.search(rf"\b(?:keys?|fields?):? ({_ITEMS}|{_QUOTES})", instruction.text[match.end() :], re.I)
    yield {"kind": "json", "values": instruction.items(keys[1]) if keys and " or " not in keys[1] else ()}
