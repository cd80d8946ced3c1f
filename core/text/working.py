"""A worked reply in prose: its statements, its calculations and its conclusion."""

import re

from core.text.answers import stated_answer
from core.text.sentences import sentences
from core.text.strings import shorten

_CLAIM_CHARS = 300
_ORNAMENT = re.compile(r"^(?:[-*•#>\s]+|\[\w{1,8}\]|\d{1,2}[.)]\s|step \d{1,2}[:.])+", re.IGNORECASE)
_STEP_HEADING = re.compile(r"^[#* ]{0,6}step \d{1,2}[:.][^\n\d=]{0,100}\n", re.IGNORECASE | re.MULTILINE)
_CALCULATION = re.compile(r"[=≈].{0,80}?\d")
_ARITHMETIC = re.compile(r"\d[^\d\n=]{0,40}(?:[-+*/×÷x]|\\times|\\div|% of)[^\d\n=]{0,6}\d[^=]{0,120}[=≈]")
_ANNOUNCES_ANSWER = re.compile(r"^[#* ]{0,6}step \d.{0,60}\banswer", re.IGNORECASE | re.MULTILINE)
_AFTERWORD_CHARS = 300
"""With more than this after it, a stated answer is part of an essay, and not its conclusion."""


def conclusion(text: str) -> str:
    """The answer without its working. Where no working can be told apart, the whole reply."""
    if (stated := stated_answer(text)) and len(text) - text.rfind(stated) - len(stated) <= _AFTERWORD_CHARS:
        return re.sub(r"(?<=\d)\.$|\\(?=[$%])", "", stated)
    if not _ARITHMETIC.search(text):
        _, *steps = _STEP_HEADING.split(text)
        return steps[-1].strip() if steps and _ANNOUNCES_ANSWER.search(text) else text
    # The result may be a list of its own, or the last sentence of the working.
    last = [part for part in _STEP_HEADING.sub("", text).split("\n\n") if re.search(r"\d", part)][-1]
    numbered = [line for line in claims_in(last) if re.search(r"\d", line)]
    return numbered[-1] if numbered and _ARITHMETIC.search(last) else last.strip()


def claims_in(text: str) -> list[str]:
    """The sentences of a reply, without list marks and lead-ins."""
    plain = (
        _ORNAMENT.sub("", part).replace("**", "").strip()
        for line in _STEP_HEADING.sub("", text).splitlines()
        for part in sentences(line)
    )
    return [shorten(one, _CLAIM_CHARS) for one in plain if re.search(r"\w", one) and not one.endswith(":")]


def calculations(lines: list[str]) -> list[str]:
    """The lines that work something out, with `x = 2 * 3` and `x = 6` joined as `x = 2 * 3 = 6`."""
    joined: list[str] = []
    for line in filter(_CALCULATION.search, lines):
        label, _, rest = line.partition("=")
        if joined and label.strip(" &") in ("", joined[-1].partition("=")[0].strip()):
            joined[-1] += f" = {rest.strip()}"
        else:
            joined.append(line)
    return joined
