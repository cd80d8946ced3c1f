"""PowerPoint, by python-pptx."""

import io
from collections.abc import Iterator
from typing import Any

from pptx import Presentation
from pptx.oxml import parse_xml
from pptx.oxml.ns import qn

from tools.documents.cells import pipe_table
from tools.documents.notation import shifted


def _text(element: Any) -> str:
    """The paragraphs below an element. python-pptx's own `text` would read 10³ as 103."""
    lines = []
    for paragraph in element.iter(qn("a:p")):
        line = ""
        for run in paragraph.iter(qn("a:r"), qn("a:fld"), qn("a:br")):
            text = run.findtext(qn("a:t"), " ")
            style: Any = next(run.iter(qn("a:rPr")), {})
            if rise := float(style.get("baseline", "0").rstrip("%")):
                text = shifted(text, "^" if rise > 0 else "_")
            line += text if style.get("strike", "noStrike") == "noStrike" else f"~~{text}~~"
        lines.append(line.strip())
    return "\n".join(filter(None, lines))


def _blocks(shapes: Any) -> Iterator[str]:
    for shape in shapes:
        if hasattr(shape, "shapes"):
            yield from _blocks(shape.shapes)
        elif getattr(shape, "has_table", False):
            yield pipe_table([[_text(cell._tc) for cell in row.cells] for row in shape.table.rows])
        elif getattr(shape, "has_chart", False):
            yield _text(shape.chart.part._element)
            for plot in shape.chart.plots:
                rows = [[s.name, *("" if v is None else f"{v:.15g}" for v in s.values)] for s in plot.series]
                yield pipe_table([["Series", *plot.categories], *rows])
        else:
            yield _text(shape.element)


def pages(data: bytes) -> list[str]:
    found = []
    for number, slide in enumerate(Presentation(io.BytesIO(data)).slides, 1):
        blocks = list(_blocks(slide.shapes))
        # SmartArt keeps its words in a part of its own.
        diagrams = [link for link in slide.part.rels.values() if link.reltype.endswith("/diagramData")]
        blocks += [_text(parse_xml(link.target_part.blob)) for link in diagrams]
        notes = slide.notes_slide.notes_placeholder if slide.has_notes_slide else None
        if notes is not None and (said := _text(notes.element)):
            blocks.append(f"Notes: {said}")
        found.append("\n\n".join([f"## Slide {number}", *filter(None, blocks)]) * any(blocks))
    return found
