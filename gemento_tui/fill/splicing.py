"""Putting cells into a file as it was saved, so that all else in it stays as it is.

No library does that: a CSV or JSON writer quotes and rounds afresh, and openpyxl drops a workbook's
charts and the values of its formulas.
"""

import io
import json
import re
import zipfile
from collections.abc import Iterator, Mapping
from typing import Any

from core.tables.writing import csv_cell

Edits = Mapping[int, Mapping[int, Any]]
"""Values by the number of a line, from 1, and the place of a column, from 0."""

_BREAK = re.compile(r"\r\n|\r|\n")
_SPACE = re.compile(r"[\s,:\ufeff]*")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def records(text: str, delimiter: str) -> Iterator[tuple[int, list[str], str]]:
    """Each record's line, its cells with their quotes, and its ending."""
    sign = re.escape(delimiter)
    cell = re.compile(rf'(\ufeff?(?: *"(?:[^"]++|"")*+")?[^{sign}\r\n]*)({sign}|\r\n|\r|\n|\Z)')
    line, cells = 1, []
    for match in cell.finditer(text):
        cells.append(match[1])
        if match[2] != delimiter:
            yield line, cells.copy(), match[2]
            if match.end() == len(text):
                return
            line, cells = line + 1 + sum(len(_BREAK.findall(one)) for one in cells), []


def into_csv(text: str, delimiter: str, edits: Edits) -> str:
    lines = []
    for line, cells, ending in records(text, delimiter):
        for place, value in edits.get(line, {}).items():
            cells += [""] * (place + 1 - len(cells))
            if value is not None:
                cell = str(csv_cell(value))
                plain = not re.search(r'[\t,;|"\r\n]|^ ', cell) and delimiter not in cell
                cells[place] = cell if plain else '"{}"'.format(cell.replace('"', '""'))
        lines.append(delimiter.join(cells) + ending)
    return "".join(lines)


def into_json(text: str, edits: Mapping[int, Mapping[str, Any]]) -> str:
    """For JSON Lines or one array, of objects. `edits` are by the number of the record, and the key."""
    decode, pieces = json.JSONDecoder(strict=False).raw_decode, []

    def skip(at: int) -> int:
        return match.end() if (match := _SPACE.match(text, at)) else at

    copied, number = 0, 0
    end = skip(0) + text.startswith("[", skip(0))
    while text.startswith("{", skip(end)):
        number, end = number + 1, skip(end) + 1
        left, comma = dict(edits.get(number, {})), ""
        while text[skip(end)] != "}":
            key, end = decode(text, skip(end))
            start, comma = skip(end), ", "
            end = decode(text, start)[1]
            if (value := left.pop(key, None)) is not None:
                pieces += [text[copied:start], json.dumps(value, ensure_ascii=False)]
                copied = end
        if left:
            pieces += [text[copied:end], comma, json.dumps(left, ensure_ascii=False)[1:-1]]
            copied = end
        end = skip(end) + 1
    if number < max(edits, default=0):
        raise ValueError("its records are not all objects in one list")
    return "".join((*pieces, text[copied:]))


def into_workbook(data: bytes, sheet: str, edits: Edits) -> bytes:
    """Only the one sheet's XML is written again."""
    from lxml import etree  # type: ignore[import-untyped]

    parser, out = etree.XMLParser(resolve_entities=False, huge_tree=True), io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as book, zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as copy:
        sheets = etree.fromstring(book.read("xl/workbook.xml"), parser).iter("{*}sheet")
        named = next(one for one in sheets if one.get("name") == sheet)
        link = next(value for key, value in named.items() if key.endswith("}id"))
        links = etree.fromstring(book.read("xl/_rels/workbook.xml.rels"), parser)
        target = next(one.get("Target", "") for one in links if one.get("Id") == link)
        path = target[1:] if target.startswith("/") else f"xl/{target}"
        root, line = etree.fromstring(book.read(path), parser), 0
        for row in root.iterfind("{*}sheetData/{*}row"):
            if (line := int(row.get("r") or line + 1)) in edits:
                _into_row(row, line, edits[line])
        for extent in root.findall("{*}dimension"):
            _widen(extent, max((max(cells, default=0) for cells in edits.values()), default=0))
        for member in book.namelist():
            changed = member == path and etree.tostring(root, xml_declaration=True, encoding="UTF-8")
            copy.writestr(member, changed or book.read(member))
    return out.getvalue()


def _widen(extent: Any, place: int) -> None:
    from openpyxl.worksheet.cell_range import CellRange

    used = CellRange(extent.get("ref"))
    used.max_col = max(used.max_col, place + 1)
    extent.set("ref", used.coord)


def _into_row(row: Any, line: int, values: Mapping[int, Any]) -> None:
    from lxml.etree import SubElement  # type: ignore[import-untyped]
    from openpyxl.utils import column_index_from_string, get_column_letter

    space, cells, place = row.tag.removesuffix("row"), {}, -1
    for cell in row.iterfind(f"{space}c"):
        place = (
            column_index_from_string(cell.get("r").rstrip("0123456789")) - 1 if cell.get("r") else place + 1
        )
        cell.set("r", f"{get_column_letter(place + 1)}{line}")
        cells[place] = cell
    row.attrib.pop("spans", None)
    for place, value in values.items():
        if value is None:
            continue
        if (cell := cells.get(place)) is None:
            cell = cells[place] = row.makeelement(f"{space}c", r=f"{get_column_letter(place + 1)}{line}")
            row.insert(sorted(cells).index(place), cell)
        elif cell.find(f"{space}f") is not None:  # A formula that shows nothing is still the user's.
            continue
        cell[:] = []
        if isinstance(value, int | float) and abs(value) < 1e15:
            cell.set("t", "b" if isinstance(value, bool) else "n")
            SubElement(cell, f"{space}v").text = str(value + 0)
        else:  # An inline string is never read as a formula.
            cell.set("t", "inlineStr")
            text = SubElement(SubElement(cell, f"{space}is"), f"{space}t")
            text.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")
            text.text = _NOT_XML.sub("", as_text(value))


def as_text(value: object) -> str:
    if isinstance(value, list | dict | bool):
        return json.dumps(value, ensure_ascii=False, default=str)
    return "" if value is None else str(value)
