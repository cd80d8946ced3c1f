"""Each sheet of a workbook as a Markdown table, by calamine."""

import io

from python_calamine import CalamineWorkbook, SheetVisibleEnum

from tools.documents.cells import pipe_table


def pages(data: bytes) -> list[str]:
    book, sheets = CalamineWorkbook.from_filelike(io.BytesIO(data)), []
    for about in book.sheets_metadata:
        if about.visible == SheetVisibleEnum.Visible:
            sheet = book.get_sheet_by_name(about.name)
            rows = sheet.to_python(skip_empty_area=False)
            for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
                for row in rows[top + 1 : bottom + 1]:
                    row[left : left + 1] = rows[top][left : left + 1]
            used = [at for at, column in enumerate(zip(*rows, strict=True)) if set(column) != {""}]
            rows = [[row[at] for at in used] for row in rows]
            # A workbook holds 180 as 180.0, and a sum with more digits than the 15 that it shows.
            cells = [
                [f"{cell:.15g}" if isinstance(cell, float) else str(cell) for cell in row] for row in rows
            ]
            if table := pipe_table(cells):
                sheets.append(f"## {about.name}\n\n{table}")
    return ["\n\n".join(sheets)]
