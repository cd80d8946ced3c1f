"""Tables to and from Markdown, which is what Word, HTML, slides and workbooks are all read as."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

_MARKUP = re.compile(r"[|`]|\\(?=[^\w\s]|_)|\](?=\()|&(?=#?\w+;)")
_EMPHASIS = re.compile(r"(?<!\w)(\*{1,3}|_{1,3})(?=[^\s*_])([^*_]+)(?<=\S)\1(?!\w)")


class Cells(NamedTuple):
    title: str
    """The nearest heading above the table, or nothing."""
    rows: list[list[str]]
    """The header first. All are of one length."""


def pipe_table(rows: Sequence[Sequence[str]]) -> str:
    """The rows that hold anything, with the first as the header."""
    rows = [row for row in rows if "".join(row).strip()]
    width = max(map(len, rows), default=0)
    cells = [[_MARKUP.sub(r"\\\g<0>", " ".join(cell.split())) for cell in row] for row in rows]
    cells[1:1] = [["---"] * width] * bool(rows)
    return "\n".join(f"| {' | '.join(row + [''] * (width - len(row)))} |" for row in cells)


def tables_in(text: str) -> list[Cells]:
    from markdown_it import MarkdownIt

    def said(inline: Any) -> str:
        parts = (part.content for part in inline.children if part.type in ("text", "code_inline"))
        return re.sub(r"<br ?/?>", " ", _EMPHASIS.sub(r"\2", "".join(parts))).strip()

    # Markdown's own emphasis would turn 2*3*4 into 234, and its HTML would drop <none>.
    parser = MarkdownIt("commonmark", {"html": False}).enable("table").disable("emphasis")
    tokens = parser.parse(text if "|" in text else "")
    found: list[Cells] = []
    title = ""
    for position, token in enumerate(tokens):
        if token.type == "heading_open":
            title = said(tokens[position + 1])
        elif token.type == "table_open":
            found.append(Cells(title, []))
        elif token.type == "tr_open":
            found[-1].rows.append([])
        elif token.type in ("th_open", "td_open"):
            found[-1].rows[-1].append(said(tokens[position + 1]))
    return found
