"""The tables inside a Markdown text. Word, HTML and the other formats are all read as Markdown."""

from typing import NamedTuple


class Cells(NamedTuple):
    title: str
    """The nearest heading above the table, or nothing."""
    rows: list[list[str]]
    """The header first. All are of one length."""


def tables_in(text: str) -> list[Cells]:
    from markdown_it import MarkdownIt
    from markdown_it.tree import SyntaxTreeNode

    def said(node: SyntaxTreeNode) -> str:
        return "".join(part.content for part in node.walk() if part.type in ("text", "code_inline")).strip()

    found, title = [], ""
    for node in SyntaxTreeNode(MarkdownIt().enable("table").parse(text if "|" in text else "")).walk():
        if node.type == "heading":
            title = said(node)
        elif node.type == "table":
            found.append(
                Cells(
                    title,
                    [
                        [said(cell) for cell in row.children]
                        for part in node.children
                        for row in part.children
                    ],
                )
            )
    return found
