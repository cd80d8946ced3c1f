"""Word, by mammoth. What it passes over is first written into the body as ordinary text."""

import copy
import io
import re
import sys
from collections import defaultdict
from typing import Any

import mammoth
from docx.opc.package import OpcPackage
from docx.oxml import OxmlElement
from docx.oxml.ns import nsmap, qn
from lxml import etree  # type: ignore[import-untyped]

from tools.documents.html import markdown
from tools.documents.notation import numeral, shifted

_STYLES = {"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I"}
# Each list item becomes a paragraph with its own label, since mammoth would count every list from 1.
_STYLE_MAP = "\n".join(
    [
        *(f"p.Heading{n} => h{n}:fresh\np[style-name='Heading {n}'] => h{n}:fresh" for n in range(1, 7)),
        "p[style-name='Title'] => h1:fresh\ncomment-reference => sup\np => p:fresh",
    ]
)
_STYLE_ID = "string(w:pPr/w:pStyle/@w:val|w:basedOn/@w:val)"
_HIDDEN = ".//w:r[w:rPr/w:vanish[not(@w:val='0' or @w:val='false')]]"


def _find(element: Any, path: str, **values: str) -> Any:
    return etree._Element.xpath(element, path, namespaces=nsmap, **values)


def _run(text: str) -> Any:
    run: Any = OxmlElement("w:r")
    run.text = text
    return run


def _related(document: Any, kind: str) -> list[Any]:
    links = document.rels.values()
    return [link.target_part.element for link in links if link.reltype.endswith(f"/{kind}")]


def _number(body: Any, styles: Any, numbering: Any) -> None:
    """Give each numbered paragraph the label that Word shows, such as 7.2 or (a)."""
    counts: dict[str, dict[int, int]] = defaultdict(dict)
    begun = set()
    by_id = {style.get(qn("w:styleId")): style for style in styles}
    for paragraph in _find(body, ".//w:p[w:pPr[not(w:rPr/w:del)]][not(ancestor::*[local-name()='Choice'])]"):
        owners = [paragraph]
        while (style := by_id.get(_find(owners[-1], _STYLE_ID))) not in (None, *owners):
            owners.append(style)
        key, depth = (
            next((found for owner in owners for found in _find(owner, f"w:pPr/w:numPr/w:{name}/@w:val")), "0")
            for name in ("numId", "ilvl")
        )
        if key == "0":
            continue
        shared = _find(numbering, "string(w:num[@w:numId=$key]/w:abstractNumId/@w:val)", key=key)
        own = "w:num[@w:numId=$key]/w:lvlOverride"
        path = f"w:abstractNum[@w:abstractNumId=$shared]/w:lvl|{own}/w:lvl"
        levels = {int(one.get(qn("w:ilvl"))): one for one in _find(numbering, path, key=key, shared=shared)}
        if (level := int(depth)) not in levels:
            continue
        count = counts[shared] = {at: n for at, n in counts[shared].items() if at <= level}
        starts = {at: int(_find(one, "string(w:start/@w:val)") or 1) for at, one in levels.items()}
        restart = _find(numbering, f"{own}[@w:ilvl=$depth]/w:startOverride/@w:val", key=key, depth=depth)
        count[level] = count.get(level, starts[level] - 1) + 1
        if restart and (key, level) not in begun:
            count[level] = int(restart[0])
        begun.add((key, level))
        label = _find(levels[level], "string(w:lvlText/@w:val)")
        for at, one in levels.items():
            form = _find(one, "string(w:numFmt/@w:val)")
            label = label.replace(f"%{at + 1}", numeral(count.get(at, starts[at]), _STYLES.get(form, "1")))
            label = "-" if at == level and form == "bullet" else label
        paragraph.insert(1, _run(f"{label} "))


def _formula(element: Any) -> str:
    name = etree.QName(element).localname
    text = (element.text or "") if name == "t" else "".join(map(_formula, element))
    if text and name in ("sup", "sub"):
        return shifted(text, "^" if name == "sup" else "_")
    grouped = text if text.isalnum() or name not in ("num", "den", "d", "rad") else f"({text})"
    return {"den": "/", "rad": "√"}.get(name, "") + grouped


def pages(data: bytes) -> list[str]:
    package = OpcPackage.open(io.BytesIO(data))
    document: Any = package.main_document_part
    body = document.element.body
    for kind, at in (("header", 0), ("footer", sys.maxsize)):
        margins = {"".join(_find(part, ".//w:t/text()")): part for part in _related(document, kind)}
        for margin in copy.deepcopy(list(margins.values())):
            # Its pictures and links are looked up in a list of its own, which the body does not have.
            etree.strip_tags(margin, qn("w:hyperlink"), qn("a:blip"), "{*}imagedata")
            body[at:at] = list(margin)
    etree.strip_tags(body, qn("w:fldSimple"), qn("w:customXml"))
    for run in _find(body, _HIDDEN):
        run.getparent().remove(run)
    for struck in _find(body, ".//w:dstrike"):
        struck.tag = qn("w:strike")
    for formula in _find(body, ".//m:oMathPara|.//m:oMath[not(ancestor::m:oMathPara)]"):
        formula.getparent().replace(formula, _run(_formula(formula)))
    for numbering in _related(document, "numbering"):
        _number(body, next(iter(_related(document, "styles")), ()), numbering)
    package.save(file := io.BytesIO())
    html = mammoth.convert_to_html(
        file,
        style_map=_STYLE_MAP,
        include_default_style_map=False,
        include_embedded_style_map=False,
        convert_image=mammoth.images.img_element(lambda image: {}),
    ).value
    return [markdown(re.sub(r' <a href="#[^"]*">↑</a>', "", html))]
