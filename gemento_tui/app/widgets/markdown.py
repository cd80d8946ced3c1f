"""Untrusted Markdown as lines of styled text. HTML stays text, and a link only shows its address."""

import functools
import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING

from core.text.strings import printable
from gemento_tui.app.widgets.lines import Line, Part, line, paragraphs
from gemento_tui.app.widgets.text import MUTED, styled

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

Parts = tuple[Part, ...]

_LONGEST = 100_000
"""A longer text is shown as it is."""
_EMPHASIS = {"em": "italic", "strong": "bold", "s": "strike", "link": "underline"}


@functools.cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # A definition such as "[1]: https://…" would not be shown at all.
    return MarkdownIt("js-default").disable(["reference", "image"])


def code_blocks(text: str) -> list[str]:
    tokens = _parser().parse(text) if len(text) <= _LONGEST else []
    return [token.content for token in tokens if token.type in ("fence", "code_block")]


class Draft:
    """Markdown that grows. Only its last blocks are read anew, since a new line can change no others."""

    def __init__(self) -> None:
        self._read, self._width, self._lines = "", 0, list[Line]()

    def lines(self, text: str, width: int) -> list[Line]:
        if width != self._width or not text.startswith(self._read):
            self._read, self._width, self._lines = "", width, []
        tokens = _parser().parse(rest := text[len(self._read) :])
        starts = [token.map[0] for token in tokens if token.map and not token.level]
        if len(starts) <= 2:
            return self._lines + markdown(rest, width, tokens)
        done = "\n".join(rest.split("\n")[: starts[-2]]) + "\n"
        self._read, self._lines = self._read + done, [*self._lines, *markdown(done, width), line()]
        return self._lines + markdown(rest[len(done) :], width)


def markdown(text: str, width: int, parsed: Sequence["Token"] = ()) -> list[Line]:
    tokens = (parsed or _parser().parse(text)) if len(text) <= _LONGEST else None
    if tokens is None or any(token.level >= _parser().options.maxNesting - 1 for token in tokens):
        return paragraphs(text)
    source, lines, leads = re.split("\r\n?|\n", text), list[Line](), list[str]()
    stream = iter(tokens)

    def add(*rows: Line) -> None:
        for row in rows:
            lines.append(row._replace(lead=("".join(leads) + row.lead[0], MUTED)))
            leads[:] = [lead if lead == "▎ " else " " * len(lead) for lead in leads]

    for token in stream:
        first, end = token.map or (0, 0)
        if (
            lines
            and token.map
            and (not token.level or not source[first - 1].strip("> "))
            and any(lines[-1].text)
        ):
            lines.append(line())
        room = width - len("".join(leads))
        match token.type:
            case "list_item_open":
                leads.append(f"{token.info}{token.markup} " if token.info else "• ")
            case "blockquote_open":
                leads.append("▎ ")
            case "list_item_close" | "blockquote_close":
                add(*[line()] * bool(leads[-1].strip("▎ ")))  # An answer such as "391." is an empty item.
                leads.pop()
            case "heading_open":
                add(*_inline(next(stream), "bold $primary"))
            case "inline":
                add(*_inline(token))
            case "fence" | "code_block":
                closed = end > first + 1 and source[end - 1].rstrip().endswith(token.markup)
                add(*_code(token.content.removesuffix("\n"), token.info.strip(), closed))
            case "hr":
                add(line("─" * min(room, 40), MUTED))
            case "table_open":
                add(*_table(stream, source[first:end], room))
    return lines


def _inline(token: "Token", style: str = "") -> list[Line]:
    rows: list[list[Part]] = [[]]
    opened: list[tuple[str, str]] = []
    for child in token.children or ():
        kind, parts = child.type.rpartition("_")[0], rows[-1]
        look = " ".join((style, *(look for look, _ in opened))).strip()
        if child.type.endswith("break"):
            rows.append([])
        elif child.nesting > 0:
            # In 2*3*4 and __init__ the marks are part of what is said.
            said = "_" in child.markup or (
                child.markup[:1] == "*" and parts and re.search(r"[A-Za-z0-9)]$", parts[-1][0])
            )
            address = f" ({child.attrs['href']})" if kind == "link" and not child.markup else ""
            opened.append(("", child.markup) if said else (_EMPHASIS[kind], address))
            parts.append((child.markup if said else "", look))
        elif child.nesting < 0:
            own, closing = opened.pop()
            parts.append((closing, MUTED if own else look))
        else:
            parts.append((child.content, f"{look} $accent" if child.type == "code_inline" else look))
    return [Line(tuple(parts)) for parts in rows]


@functools.lru_cache(maxsize=8)
def _code(code: str, language: str, coloured: bool) -> list[Line]:
    """Colouring a block anew for each token that streams into it would be too slow."""
    from textual.highlight import highlight

    lines = [line(f"╭ {language}", MUTED)]
    text = highlight(printable(code), language=language) if coloured and language else styled(code)
    for row in text.split(allow_blank=True):
        parts, at = list[Part](), 0
        for start, end, style in (span for span in row.spans if span.style != "$text"):
            parts += [(row.plain[at:start], ""), (row.plain[start:end], str(style).replace("underline", ""))]
            at = end
        lines.append(Line((*parts, (row.plain[at:], "")), ("│ ", MUTED), hang=2))
    return [*lines, line("╰", MUTED)]


def _table(stream: Iterator["Token"], source: Sequence[str], width: int) -> list[Line]:
    rows: list[list[Parts]] = []
    right: list[bool] = []
    while (token := next(stream)).type != "table_close":
        if token.type == "tr_open":
            rows.append([])
        elif token.type == "th_open":
            right.append("right" in str(token.attrs.get("style")))
        elif token.type == "inline":
            rows[-1].append(_inline(token, "bold" * (len(rows) == 1))[0].parts)
    if any(len(re.findall(r"(?<!\\)\|", row.strip(" >").strip("|"))) >= len(right) for row in source):
        return [line(row) for row in source]  # The parser has dropped the cells that have no heading.
    return grid(rows, width, right)


def grid(rows: Sequence[Sequence[Parts]], width: int, right: Sequence[bool]) -> list[Line]:
    """The first row is the heading. Cells wrap, and where even that fails each row becomes a list."""
    widths = [max(1, *(_length(row[place]) for row in rows)) for place in range(len(right))]
    room = width - 2 * len(widths)
    while sum(widths) > room and (widest := max(widths)) > 8:
        widths[widths.index(widest)] = min(widest - 1, room)
    if sum(widths) > room:
        pairs = ([*zip(rows[0], row, strict=True)] for row in rows[1:] or [[()] * len(right)])
        return [one for row in pairs for one in (*(Line((*a, (": ", MUTED), *b)) for a, b in row), line())]
    lines = []
    for row in rows:
        for level in zip_longest(*map(_wrapped, row, widths), fillvalue=()):
            parts: list[Part] = []
            for cell, size, to_right in zip(level, widths, right, strict=True):
                gap = (" " * (size - _length(cell)), "")
                parts += [gap, *cell, ("  ", "")] if to_right else [*cell, gap, ("  ", "")]
            lines.append(Line(tuple(parts[:-1])))
        if row is rows[0]:
            lines.append(line("  ".join("─" * size for size in widths), MUTED))
    return lines


def _length(cell: Parts) -> int:
    return sum(styled(text).cell_length for text, _ in cell)


def _wrapped(cell: Parts, width: int) -> list[Parts]:
    if _length(cell) <= width:
        return [cell]
    return [((row.plain.rstrip(), cell[0][1]),) for row in styled(Line(cell).text).wrap(width)]
