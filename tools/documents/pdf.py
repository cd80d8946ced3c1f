"""PDF, by PDFium. Its lines come in reading order, and their places keep a table's columns apart."""

import ctypes
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium

from core.text.strings import storable
from tools.documents.notation import SCANNED, shifted

_POINTS_A_COLUMN = 5
_MOST_COLUMNS = 400
_STAMP_CHARS = 200
_ONE_AT_A_TIME = threading.Lock()  # PDFium is not safe for threads.


@dataclass
class _Line:
    baseline: float
    height: float
    cells: dict[float, list[tuple[str, str]]] = field(default_factory=dict)
    """By its left edge, each stretch of characters between wide gaps. A character may be shifted."""

    def text(self, margin: float | None) -> str:
        line = ""
        for left, cell in sorted(self.cells.items()):
            column = 0 if margin is None else min(int((left - margin) / _POINTS_A_COLUMN), _MOST_COLUMNS)
            runs = ((mark, "".join(c for _, c in run)) for mark, run in groupby(cell, lambda one: one[0]))
            line = (line + "  " * bool(line)).ljust(column)
            line += "".join(shifted(text, mark) if mark else text for mark, text in runs).strip()
        return line


def _lines(page: Any) -> list[_Line]:
    text, x, y = page.get_textpage(), ctypes.c_double(), ctypes.c_double()
    lines: list[_Line] = []
    cell: list[tuple[str, str]] = []
    edge, broken = 0.0, False
    for index in range(text.count_chars()):
        character = chr(pdfium.FPDFText_GetUnicode(text, index)).replace("\2", "-")
        if character.isspace():
            broken = broken or character == "\n"
            cell += [("", " ")] * (character not in "\r\n")
            continue
        left, bottom, right, top = text.get_charbox(index, loose=True)
        pdfium.FPDFText_GetCharOrigin(text, index, x, y)
        line = lines[-1] if lines else None
        rise = (y.value - line.baseline) / line.height if line else 1
        upright = not pdfium.FPDFText_GetCharAngle(text, index)
        if not line or (abs(rise) > 0.6 if upright else broken):
            lines.append(line := _Line(y.value, max(top - bottom, 1)))
            rise = 0
        if not line.cells or (upright and left - edge > line.height):
            cell = line.cells.setdefault(left, [])
        elif broken and upright and not 0 <= left - edge + 1 < line.height / 3:
            cell.append(("", " "))
        # A script stands off the line and is smaller. After a raised mark that opens a line, the line begins.
        small = upright and abs(rise) > 0.1 and top - bottom < line.height * 0.95 and bool(cell)
        if not small and upright:
            line.baseline, line.height = y.value, max(top - bottom, 1)
        cell.append(("^" if small and rise > 0 else "_" if small else "", character))
        edge, broken = right, False
    return lines


def _string(read: Any, *arguments: Any) -> str:
    buffer = ctypes.create_string_buffer(size := read(*arguments, None, 0))
    read(*arguments, ctypes.cast(buffer, ctypes.POINTER(pdfium.FPDF_WCHAR)), size)
    return " ".join(buffer.raw.decode("utf-16-le", "replace").rstrip("\0").split())


def _written_in(page: Any, form: Any) -> Iterator[tuple[str, Any]]:
    """A form's values, and the notes typed on the page, each with its box."""
    for index in range(pdfium.FPDFPage_GetAnnotCount(page)):
        note, box = pdfium.FPDFPage_GetAnnot(page, index), pdfium.FS_RECTF()
        pdfium.FPDFAnnot_GetRect(note, box)
        kind = pdfium.FPDFAnnot_GetSubtype(note)
        name, value = "note", _string(pdfium.FPDFAnnot_GetStringValue, note, b"Contents")
        if kind == pdfium.FPDF_ANNOT_WIDGET:
            name = _string(pdfium.FPDFAnnot_GetFormFieldAlternateName, form, note)
            name = name or _string(pdfium.FPDFAnnot_GetFormFieldName, form, note)
            value = _string(pdfium.FPDFAnnot_GetFormFieldValue, form, note)
            value = value or _string(pdfium.FPDFAnnot_GetStringValue, note, b"V")
            ticked = (pdfium.FPDF_FORMFIELD_CHECKBOX, pdfium.FPDF_FORMFIELD_RADIOBUTTON)
            if (control := pdfium.FPDFAnnot_GetFormFieldType(form, note)) in ticked:
                value = "☒" if pdfium.FPDFAnnot_IsChecked(form, note) else "☐"
                if control == pdfium.FPDF_FORMFIELD_RADIOBUTTON:
                    value += " " + _string(pdfium.FPDFAnnot_GetFormFieldExportValue, form, note)
        hidden = pdfium.FPDFAnnot_GetFlags(note) & pdfium.FPDF_ANNOT_FLAG_HIDDEN
        pdfium.FPDFPage_CloseAnnot(note)
        if value and not hidden and kind not in (pdfium.FPDF_ANNOT_LINK, pdfium.FPDF_ANNOT_POPUP):
            yield f"[{name or 'field'}: {value}]", box


def _page(page: Any, form: Any) -> str:
    lines = _lines(page)
    for text, box in _written_in(page, form):
        if not (line := next((one for one in lines if box.bottom <= one.baseline <= box.top), None)):
            above = [at for at, one in enumerate(lines, 1) if one.baseline > box.top]
            lines.insert(max(above, default=0), line := _Line(box.bottom, 10))
        line.cells.setdefault(box.left, []).append(("", text))
    margin = min((left for line in lines for left in line.cells), default=0)
    shown = []
    for at, line in enumerate(lines):
        if at and not 0 < lines[at - 1].baseline - line.baseline < 1.8 * line.height:
            shown.append("")
        in_table = any(len(near.cells) > 1 for near in lines[max(at - 1, 0) : at + 2])
        shown.append(line.text(margin if in_table else None))
    # A scan may carry a page number or a stamp as text.
    if shown and len("".join("".join(shown).split())) < _STAMP_CHARS:
        boxes = (picture.get_bounds() for picture in page.get_objects([pdfium.FPDF_PAGEOBJ_IMAGE]))
        covered = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
        shown += [SCANNED] * (covered > page.get_width() * page.get_height() / 2)
    return storable("\n".join(shown))


def pages(data: bytes) -> list[str]:
    with _ONE_AT_A_TIME, pypdfium2.PdfDocument(data) as document:
        document.init_forms()
        found = []
        for page in document:
            found.append(_page(page, document.formenv and document.formenv.raw))
            page.close()
        return found
