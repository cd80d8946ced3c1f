"""The text of one file: plain, Markdown, HTML, PDF or Word."""

import io
import logging
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from core.basics import limits
from core.basics.decoding import decode
from core.basics.errors import InputError
from core.basics.files import check_unpacked, read_bytes

_HTML_SUFFIXES = (".html", ".htm", ".xhtml")
_HTML_START = re.compile(r"\s*<(?:!doctype html|html)\b", re.IGNORECASE)
_BLOCK = re.compile(
    "address|article|aside|blockquote|body|caption|d[dlt]|details|div|figcaption|figure|footer|form|h[1-6r]"
    "|header|li|main|nav|[ou]l|p|pre|section|summary|table|title|tr"
)
_GAPS = {"br": "\n", "td": " ", "th": " "}


def read_text(path: Path, warn: Callable[[str], None], encoding: str | None) -> str:
    data = read_bytes(path, limits.DOCUMENT_BYTES)
    if data.startswith(b"%PDF-") or path.suffix.lower() == ".pdf":
        text = _pdf_text(data, path, warn)
    elif data.lstrip(b"\xef\xbb\xbf \r\n").startswith(b"{\\rtf"):
        raise InputError(f"{path} is RTF, which cannot be read.", "Save it as .docx, PDF or text.")
    elif path.suffix.lower() == ".docx":
        text = _word_text(data, path)
    else:
        text = decode(data, str(path), encoding)
        if path.suffix.lower() in _HTML_SUFFIXES or _HTML_START.match(text):
            text = _html_text(text)
    if not text.strip():
        raise InputError(f"{path} holds no text.", "If it is a scan, run OCR on it first.")
    return text


def _html_text(html: str) -> str:
    """What a reader sees, with a blank line between blocks."""
    from bs4 import BeautifulSoup
    from bs4.element import NavigableString, Tag

    parts: list[str] = []
    # The opening tag stops Beautiful Soup from warning that a page looks like XML or a file name.
    # A stack, since pages with unclosed tags nest deeper than Python recurses.
    stack: list[object] = [BeautifulSoup(f"<html>{html}", "lxml")]
    while stack:
        node = stack.pop()
        if isinstance(node, Tag):
            gap = "\n\n" if _BLOCK.fullmatch(node.name) else _GAPS.get(node.name, "")
            stack += [gap if node.contents else "", *reversed(node.contents), gap]
        elif type(node) is NavigableString:  # Scripts, styles and comments are subclasses.
            parts.append(re.sub(r"\s+", " ", node))
        elif type(node) is str:
            parts.append(node)
    lines = (" ".join(line.split()) for line in "".join(parts).split("\n"))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()


def _word_text(data: bytes, path: Path) -> str:
    import docx

    try:
        check_unpacked(data)
        return "\n\n".join(_word_blocks(docx.Document(io.BytesIO(data))))
    except Exception as error:  # A damaged file raises errors of ZIP, of XML and of python-docx.
        raise InputError(
            f"{path} is not a readable Word file: {error}.", "Save it again with no password, or as text."
        ) from error


def _word_blocks(container: Any) -> Iterator[str]:
    """Paragraphs and tables in their order. A table has one line for each row."""
    from docx.table import Table

    for block in container.iter_inner_content():
        if isinstance(block, Table):
            # A merged cell is listed once for each column that it spans.
            rows = (dict.fromkeys(row.cells) for row in block.rows)
            yield "\n".join(" | ".join(" ".join(_word_blocks(cell)) for cell in cells) for cells in rows)
        elif block.text.strip():
            yield block.text


def _pdf_text(data: bytes, path: Path, warn: Callable[[str], None]) -> str:
    from pypdf import PdfReader
    from pypdf.errors import FileNotDecryptedError

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # It would write over the app's screen.
    try:
        pages = [page.extract_text().strip() for page in PdfReader(io.BytesIO(data)).pages]
    except FileNotDecryptedError as error:
        raise InputError(f"{path} is locked with a password.", "Save a copy without one.") from error
    except Exception as error:  # A damaged file makes pypdf raise errors of every kind.
        raise InputError(
            f"{path} is not a readable PDF: {error}.", "Export it again, or save it as text."
        ) from error
    if any(pages) and not all(pages):
        warn(f"{path} has no text on {pages.count('')} of its {len(pages)} pages. Scans need OCR first.")
    return "\n\n".join(filter(None, pages)).replace("\0", "")
