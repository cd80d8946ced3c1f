"""Taking the text of forgotten entries out of other text, and leaving what the remaining ones say."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from core.memory.memo import FORGOTTEN, Memo

TELLING = 12
"""Characters. A shorter text, such as "Thanks", turns up in other turns by chance."""
_RUN = 16
"""A prompt may hold any excerpt of an entry, so there every shared run of this many characters goes."""
_BREAK = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n")


class Redaction:
    def __init__(self, gone: Iterable[Memo], kept: Iterable[Memo]) -> None:
        gone, kept = set(gone), set(kept)
        texts = {text.strip() for memo in gone for text in memo.texts} - {""}
        said_again = "\0".join(memo.text for memo in kept if memo.kind != "note")
        # Of an answer only the whole counts, since other answers share its stock phrases and lines of code.
        pieces = texts | {part.strip() for memo in gone for part in _BREAK.split(memo.text)}
        pieces = {piece for piece in pieces if len(piece) >= TELLING and piece not in said_again}
        self._pieces = sorted({form for piece in pieces for form in _forms(piece)}, key=len, reverse=True)
        self._facts = {memo.text for memo in gone if memo.kind != "turn"} - {memo.text for memo in kept}
        staying = "\0".join(self.of_text(text) for memo in kept for text in memo.texts)
        runs = {run for text in texts for form in _forms(text) for run in _runs(form)}
        self._runs = runs.difference(_runs(staying))
        short = [re.escape(text) for text in texts if len(text) < _RUN and text not in staying.split("\0")]
        self._short = re.compile(rf"(?<!\w)(?:{'|'.join(short)})(?!\w)") if short else None
        self._prompts: dict[str, str] = {}

    def of_text(self, text: str) -> str:
        for piece in self._pieces:
            text = text.replace(piece, FORGOTTEN)
        return text

    def of_data(self, value: Any, key: str = "") -> Any:
        if isinstance(value, dict):
            return {name: self.of_data(item, name) for name, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.of_data(item, key) for item in value]
        if not isinstance(value, str):
            return value
        return FORGOTTEN if key == "text" and value in self._facts else self.of_text(value)

    def of_prompt(self, prompt: str) -> str:
        if prompt not in self._prompts:
            text, parts, end = self.of_text(prompt), [], -1
            for start, run in enumerate(_runs(text)):
                if run in self._runs:
                    if start > end:
                        parts += [text[max(end, 0) : start], FORGOTTEN]
                    end = start + _RUN
            text = "".join(parts) + text[max(end, 0) :]
            self._prompts[prompt] = self._short.sub(FORGOTTEN, text) if self._short else text
        return self._prompts[prompt]


def _forms(text: str) -> set[str]:
    """As it is, on one line, and inside JSON."""
    in_json = (json.dumps(text, ensure_ascii=escaped)[1:-1] for escaped in (True, False))
    return {text, " ".join(text.split()), *in_json}


def _runs(text: str) -> Iterator[str]:
    return (text[start : start + _RUN] for start in range(len(text) - _RUN + 1))
