"""The Tattoo as JSON, with the last step's changes marked and a cursor on its assertions."""

import functools
import json
from typing import Any

from textual import events
from textual.binding import Binding

from core.engine.state import RunState
from core.memory.changes import Changes
from core.memory.tattoo import HUMAN, Assertion
from core.text.strings import shorten
from gemento_tui.app.widgets import MUTED, styled
from gemento_tui.app.widgets.lines import Line, Lines, Part
from gemento_tui.wording.glossary import meaning

_WINDOW = 60
"""Assertions drawn around the cursor."""
_LONGEST = 400
_LATEST = 8
_EMPTY: tuple[object, ...] = (None, "", [], {})
_GLOSSES = {
    "assertions": "claims made so far",
    "directive": "what to do next",
    "state": "what each technique keeps; e edits it",
}
_MARKS = {"+": "bold $success", "~": "bold $warning", "-": "bold $error", " ": ""}
_STATUS = {"open": "", "supported": "$success", "refuted": "$error", "retired": MUTED}


class TattooPane(Lines):
    BINDINGS = [
        Binding("up", "move(-1)", "assertion above", show=False, tooltip="Pick the assertion above"),
        Binding("down", "move(1)", "assertion below", show=False, tooltip="Pick the assertion below"),
    ]

    def __init__(self, state: RunState) -> None:
        super().__init__(classes="pane")
        self._state = state
        self._picked: str | None = None
        self.tooltip = meaning("Tattoo")
        self._entitle()
        self._draw()

    @property
    def picked(self) -> Assertion | None:
        """The assertion under the cursor: the user's choice, or else the latest."""
        tattoo = self._state.tattoo
        chosen = tattoo.find(self._picked) if self._picked else None
        return chosen or (tattoo.assertions[-1] if tattoo.assertions else None)

    @property
    def text(self) -> str:
        return self._state.tattoo.model_dump_json(indent=2)

    def view(self, state: RunState) -> None:
        if state is not self._state:
            self._state = state
            self._entitle()
            self._draw()
            self._reveal_news()

    def on_resize(self, event: events.Resize) -> None:
        hints = ["a add", "c change", "x refute", "P pin", "enter history"]
        while len(" · ".join(hints)) > event.size.width - 6:
            hints.pop()
        self.border_subtitle = " · ".join(hints)
        self.call_next(self._reveal_news)

    async def on_click(self, event: events.Click) -> None:
        if self._state.tattoo.find(key := self.key_at(event)):
            self._pick(key)
            if event.chain == 2:
                await self.run_action("screen.history")

    def action_move(self, by: int) -> None:
        assertions = self._state.tattoo.assertions
        if 0 <= (place := self._place + by) < len(assertions):
            self._pick(assertions[place].id)
        else:
            self.scroll_relative(y=2 * by, animate=False)

    @property
    def _place(self) -> int:
        picked, assertions = self.picked, self._state.tattoo.assertions
        return next((n for n in reversed(range(len(assertions))) if assertions[n] is picked), 0)

    def _pick(self, key: str) -> None:
        self._picked = key
        self._draw()
        self.reveal(key)

    def _reveal_news(self) -> None:
        marked = [one.key for one in self.lines if one.key and one.lead[0][0] != " "]
        for key in (*marked[-1:], *[key for key in marked if key != '"phase"'][:1]):
            self.reveal(key)

    @property
    def _changes(self) -> Changes:
        return self._state.last.changes if self._state.last else Changes()

    def _entitle(self) -> None:
        self.entitle(styled("Tattoo") + styled(f", the memory{_tally(self._changes)}", f"not bold {MUTED}"))

    def _draw(self) -> None:
        changes = self._changes
        lines = [Line((("{", MUTED),))]
        fields = self._state.tattoo.model_dump(mode="json", exclude={"assertions", "memory", "state"})
        memory = self._state.tattoo.memory
        fields["memory"] = f"{len(memory):,} stored; M lists them" if memory else ""
        for name, _ in self._state.tattoo:
            if name == "assertions":
                lines += self._assertions(changes)
            elif name == "state":
                lines += _state(self._state.tattoo.state, changes)
            elif fields[name] or name in changes.fields or name == "answer":
                lines += _gloss(name) if fields[name] else []
                lines.append(_field(name, fields[name], "~" if name in changes.fields else " "))
        self.show([*lines, Line((("}", MUTED),))])

    def _assertions(self, changes: Changes) -> list[Line]:
        assertions, picked = self._state.tattoo.assertions, self.picked
        opening = _pair("assertions", "[" if assertions or changes.removed else "[],", MUTED)
        if not assertions and not changes.removed:
            return [Line(opening, ("  ", ""))]
        # The window moves in strides, so that most cursor moves repaint only a few rows.
        stride = _WINDOW // 3
        start = 0 if len(assertions) <= _WINDOW else max(0, self._place // stride - 1) * stride
        marks = dict.fromkeys(changes.changed, "~") | {added.id: "+" for added in changes.added}
        shown = assertions[start : start + _WINDOW]
        return [
            *_gloss("assertions"),
            Line(opening, ("  ", "")),
            *_more(start, "earlier"),
            *(_assertion(one, marks.get(one.id, " "), one is picked) for one in shown),
            *_more(len(assertions) - start - len(shown), "later"),
            *(Line(((f"{key} was removed", MUTED),), ("-  ", _MARKS["-"])) for key in changes.removed[:9]),
            Line((("],", MUTED),), ("  ", "")),
        ]


def _state(state: dict[str, dict[str, Any]], changes: Changes) -> list[Line]:
    """A line for each field that holds anything. Of a long list, the end is the news."""
    paths = {path[:2] for path, _ in changes.state}
    lines = [*_gloss("state"), Line(_pair("state", "{", MUTED), ("  ", ""))]
    for name, fields in state.items():
        lines.append(Line(_pair(name, "{", MUTED), ("   ", "")))
        for field, value in fields.items():
            changed = (name, field) in paths or ((name,) in paths and bool(value))
            key, lead = f'"{name}.{field}"', ("~   ", _MARKS["~"]) if changed else ("    ", "")
            if isinstance(value, list) and any(isinstance(item, dict) for item in value):
                lines += [
                    Line(_pair(field, "[", MUTED), lead, key),
                    *_more(max(0, len(value) - _LATEST), "earlier"),
                ]
                lines += [
                    Line(((_json(_filled(one)), ""), (",", MUTED)), ("     ", ""), key, 1)
                    for one in value[-_LATEST:]
                ]
                lines.append(Line((("],", MUTED),), ("    ", "")))
            elif changed or (value not in _EMPTY and value is not False):
                value = shorten(value, 200) if isinstance(value, str) else value
                lines.append(Line((*_pair(field, _json(value), ""), (",", MUTED)), lead, key, 1))
        lines.append(Line((("},", MUTED),), ("   ", "")))
    return [*lines, Line((("},", MUTED),), ("  ", ""))] if state else []


def _filled(item: object) -> object:
    if not isinstance(item, dict):
        return item
    short = {name: shorten(value, 120) if isinstance(value, str) else value for name, value in item.items()}
    return {name: value for name, value in short.items() if value not in _EMPTY}


def _gloss(name: str) -> list[Line]:
    return [Line(((f"// {_GLOSSES[name]}", f"italic {MUTED}"),), ("  ", ""))] if name in _GLOSSES else []


def _json(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _LONGEST else f"{text[:_LONGEST]}…"


def _pair(name: str, value: str, style: str) -> tuple[Part, ...]:
    return (f'"{name}"', "$primary"), (": ", MUTED), (value, style)


def _field(name: str, value: object, mark: str) -> Line:
    style = "bold $accent" if name == "answer" and value is not None else "" if value else MUTED
    comma = ("" if name == "answer" else ",", MUTED)
    return Line((*_pair(name, _json(value), style), comma), (f"{mark} ", _MARKS[mark]), f'"{name}"', hang=1)


@functools.lru_cache(maxsize=512)
def _assertion(assertion: Assertion, mark: str, picked: bool) -> Line:
    """Fields at their usual value are left out; the editor and the history have them all."""
    look = "" if assertion.active else f"strike {MUTED}" if assertion.status == "refuted" else MUTED
    confidence = None if assertion.confidence is None else round(assertion.confidence, 2)
    fields: list[tuple[str, object, object, str]] = [
        ("id", assertion.id, None, "bold reverse $secondary" if picked else "bold $secondary"),
        ("text", assertion.text, None, look),
        ("status", assertion.status, "open", _STATUS[assertion.status]),
        ("confidence", confidence, None, "$secondary"),
        ("kind", assertion.kind, "note", "$secondary"),
        ("data", assertion.data or None, None, MUTED),
        ("author", HUMAN if assertion.author == HUMAN else None, None, "$accent"),
        ("pinned", assertion.pinned, False, "$accent"),
    ]
    parts: list[Part] = []
    for name, value, usual, style in fields:
        if value != usual:
            parts += [(f'{", " if parts else "{"}"{name}": ', MUTED), (_json(value), style)]
    lead = f"{mark}{'▸' if picked else ' '} ", _MARKS[mark] or "$secondary"
    return Line((*parts, ("},", MUTED)), lead, assertion.id, hang=1)


def _more(number: int, where: str) -> list[Line]:
    return [Line(((f"… {number:,} {where}", f"italic {MUTED}"),), ("   ", ""))] if number else []


def _tally(changes: Changes) -> str:
    numbers = (
        len(changes.added),
        len(changes.changed) + len(changes.fields) + len(changes.state),
        len(changes.removed),
    )
    return "".join(f" {sign}{number}" for sign, number in zip("+~-", numbers, strict=True) if number)
