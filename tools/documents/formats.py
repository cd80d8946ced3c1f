"""The text of one file, as a person sees it. Each library is imported only for a file of its format."""

import re
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from core.basics.decoding import decode
from core.basics.errors import InputError
from core.basics.files import check_unpacked
from tools.documents.notation import SCANNED

_HTML_SUFFIXES = (".html", ".htm", ".xhtml")
_HTML_START = re.compile(r"\s*<(?:!doctype html|html)\b", re.IGNORECASE)
# The module that reads each suffix. It gives the pages, slides or sheets, with nothing for one without text.
_READERS = {
    ".pdf": ("pdf", "PDF"),
    **dict.fromkeys((".docx", ".docm", ".dotx"), ("word", "Word file")),
    **dict.fromkeys((".pptx", ".pptm"), ("slides", "PowerPoint file")),
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), ("workbook", "workbook")),
}
_UNREAD = (".doc", ".ppt", ".rtf", ".odt", ".odp", ".pages", ".key")
_MOST_NAMED = 20


def text_of(data: bytes, path: Path, warn: Callable[[str], None], encoding: str | None) -> str:
    """Plain text as it is, and the other formats as Markdown."""
    suffix = ".pdf" if data.startswith(b"%PDF-") else path.suffix.lower()
    if data.lstrip(b"\xef\xbb\xbf \r\n").startswith(b"{\\rtf"):
        raise InputError(f"{path} is RTF, which cannot be read.", "Save it as .docx, PDF or text.")
    if suffix in _UNREAD and data.startswith((b"PK", b"\xd0\xcf")):
        raise InputError(f"{path} is in a format that cannot be read.", "Save it as .docx, .pptx or PDF.")
    if suffix in _READERS:
        text = _paged(data, path, warn, *_READERS[suffix])
    else:
        text = decode(data, str(path), encoding)
        if suffix in _HTML_SUFFIXES or _HTML_START.match(text):
            from tools.documents.html import markdown

            text = markdown(text)
    if not text.strip():
        raise InputError(f"{path} holds no text.", "If it is a scan, run OCR on it first.")
    return text


def _paged(data: bytes, path: Path, warn: Callable[[str], None], module: str, kind: str) -> str:
    read = import_module(f"tools.documents.{module}").pages
    try:
        check_unpacked(data)
        pages: list[str] = read(data)
    except Exception as error:  # A damaged file raises errors of ZIP, of XML and of the library.
        cause = str(error).rstrip(".")
        hint = "Save it again with no password, or as text."
        raise InputError(f"{path} is not a readable {kind}: {cause}.", hint) from error
    if not any(pages):
        return ""
    blank = [number for number, page in enumerate(pages, 1) if not page or page.endswith(SCANNED)]
    if blank:
        named = ", ".join(map(str, blank[:_MOST_NAMED])) + ", …" * (len(blank) > _MOST_NAMED)
        warn(f"{path} has no text layer on page {named} of {len(pages)}. A scan needs OCR first.")
    # The model is told too, so that it does not take the rest for the whole.
    shown = (page or f"[Page {number} has no text that can be read.]" for number, page in enumerate(pages, 1))
    return "\n\n".join(shown).replace("\0", "")
