import io

import docx
import openpyxl
import pptx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from hypothesis import given
from hypothesis import strategies as st
from pypdf import PdfWriter
from pypdf.generic import (
    ArrayObject,
    DictionaryObject,
    NameObject,
    RectangleObject,
    StreamObject,
    TextStringObject,
)

from core.basics import limits
from core.basics.decoding import decode
from core.basics.errors import InputError
from core.text.document import Document
from core.text.passages import resolve, split_passages
from core.text.sentences import sentences
from tools.documents import load_documents
from tools.documents.cells import pipe_table, tables_in
from tools.documents.formats import text_of


def pdf(*pages, password=None, field=None):
    def names(**entries):
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})

    writer = PdfWriter()
    for text in pages:
        page, content = writer.add_blank_page(300, 300), StreamObject()
        font = names(Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
        page[NameObject("/Resources")] = names(Font=names(F=font))
        content.set_data(f"BT /F 12 Tf 10 100 Td ({text}) Tj ET".encode())
        page.replace_contents(content)
    if password:
        writer.encrypt(password)
    if field:
        name, value = map(TextStringObject, field)
        box = RectangleObject([100, 95, 200, 115])
        widget = names(Subtype=NameObject("/Widget"), FT=NameObject("/Tx"), T=name, V=value, Rect=box)
        fields = ArrayObject([writer.add_annotation(0, widget).indirect_reference])
        writer.root_object[NameObject("/AcroForm")] = names(Fields=fields)
    writer.write(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("utf-8-sig", "Cầu Long Biên"),
        ("utf-16", "Größe 東京"),
        ("cp1252", "Die Größe der Brücke"),
        ("cp1252", "Ação e emoção"),
        ("cp1252", "name,city\nJosé,Málaga"),
        ("cp1252", "It’s “fine” – €5."),
        ("cp1250", "prompt;answer\nGdzie leży Łódź?;W Polsce\nCo pływa w stawie?;Łabędź"),
        ("cp949", "서울은 수도입니다."),
        ("cp932", "prompt,answer\n首都は?,東京"),
        ("cp1251", "Мост открыт в 1987 году."),
        ("utf-8", ""),
    ],
)
def test_decodes_short_files(encoding, text):
    assert decode(text.replace("\n", "\r\n").encode(encoding), "file") == text


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\r\ufeff")))
def test_utf_8_is_never_taken_for_a_code_page(text):
    assert decode(text.encode(), "file") == text


def test_reads_a_folder_and_reports_all_it_skips(tmp_path):
    (tmp_path / "sub").mkdir()
    (tmp_path / "a.md").write_text("# Notes")
    (tmp_path / "sub/b.html").write_text(
        "<style>p{}</style><h1>Caf&eacute;</h1><p>Two <b>bo</b>ld\n words<script>x()</script><!-- no -->"
        "<table><tr><td>a<td>1</table>"
    )
    (tmp_path / "sub/c.pdf").write_bytes(pdf("Page one.", ""))
    (tmp_path / "photo.png").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0")
    (tmp_path / ".hidden").write_text("secret")
    (tmp_path / "loop").symlink_to(tmp_path)
    warnings = []
    documents = load_documents([tmp_path, tmp_path / "a.md"], warnings.append)
    assert [d.text for d in documents] == [
        "# Notes",
        "# Café\n\nTwo bold words\n\n| a | 1 |\n| --- | --- |",
        "Page one.\n\n[Page 2 has no text that can be read.]",
    ]
    assert "page 2 of 2" in warnings[-1]
    for warning, name in zip(warnings, [".hidden", "loop", "photo.png", "c.pdf"], strict=True):
        assert name in warning


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("missing.txt", None, "No such file"),
        ("empty.txt", b" \n", "no text"),
        ("sheet.xlsx", b"PK\x03\x04\0\0", "not a readable workbook"),
        ("old.doc", b"\xd0\xcf\x11\xe0", "cannot be read"),
        ("prices.txt", b"Prices\n\xa310\n\xa320\n", "may be Windows-1252"),
        ("note.doc", b"{\\rtf1\\ansi Hello}", "is RTF"),
        ("cut.docx", b"PK\x03\x04", "not a readable Word file"),
        ("cut.pdf", b"%PDF-1.4 and no more", "not a readable PDF"),
        ("scan.pdf", pdf(""), "OCR"),
        ("locked.pdf", pdf("Text.", password="word"), "password"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_named_file_must_be_readable(tmp_path, name, content, cause):
    if content:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        load_documents([tmp_path / name])


@pytest.mark.parametrize(
    "mess", ["<![x>", "<div>" * 3000, "</body></html>", "<?xml version='1.0'?>"], ids=len
)
def test_broken_html_loses_no_text(tmp_path, mess):
    (tmp_path / "a.html").write_text(f"{mess}<meta charset='latin-1'><p>Größe{mess}<p>End", "utf-8")
    assert load_documents([tmp_path / "a.html"])[0].text.split() == ["Größe", "End"]


def text(path):
    return load_documents([path])[0].text


def run(words, style=""):
    return f'<w:r><w:rPr>{style}</w:rPr><w:t xml:space="preserve">{words}</w:t></w:r>'


@pytest.mark.parametrize(
    ("xml", "seen"),
    [
        (
            f"{run('Dogs ')}<w:ins>{run('never ')}</w:ins><w:del>{run('may ')}</w:del>{run('bark')}",
            "Dogs never bark",
        ),
        (f"<w:moveFrom>{run('x ')}</w:moveFrom>{run('y ')}<w:moveTo>{run('x')}</w:moveTo>", "y x"),
        (run(5) + run(2, '<w:vertAlign w:val="superscript"/>'), "5²"),
        (run(7, "<w:dstrike/>") + run(9) + run("key", "<w:vanish/>"), "~~7~~9"),
        (
            f"<w:sdt><w:sdtContent>{run('Ada ')}</w:sdtContent></w:sdt><w:fldSimple>{run(4)}</w:fldSimple>",
            "Ada 4",
        ),
        (
            "<m:oMath><m:f><m:num><m:r><m:t>a+1</m:t></m:r></m:num><m:den><m:r><m:t>2</m:t></m:r></m:den></m:f>"
            "</m:oMath>",
            "(a+1)/2",
        ),
    ],
    ids=lambda value: value[:12],
)
def test_a_word_paragraph_reads_as_it_is_seen(tmp_path, xml, seen):
    word = docx.Document()
    word.element.body.insert(0, parse_xml(f"<w:p {nsdecls('w', 'm')}>{xml}</w:p>"))
    word.save(tmp_path / "a.docx")
    assert text(tmp_path / "a.docx") == seen


def test_word_keeps_margins_list_numbers_and_cells(tmp_path):
    word = docx.Document()
    word.sections[0].header.paragraphs[0].text = "Top"
    word.sections[0].footer.paragraphs[0].text = "Bottom"
    levels = "".join(
        f'<w:lvl w:ilvl="{at}"><w:start w:val="{start}"/><w:numFmt w:val="{form}"/>'
        f'<w:lvlText w:val="{label}"/></w:lvl>'
        for at, (start, form, label) in enumerate([(4, "decimal", "§%1"), (1, "lowerRoman", "%1.%2")])
    )
    for xml in (
        f'<w:abstractNum {nsdecls("w")} w:abstractNumId="50">{levels}</w:abstractNum>',
        f'<w:num {nsdecls("w")} w:numId="50"><w:abstractNumId w:val="50"/></w:num>',
    ):
        word.part.numbering_part.element.append(parse_xml(xml))
    word.add_paragraph("one", "List Number")
    for level in (0, 1, 1, 0, 1):
        numbered = word.add_paragraph("x")._p.get_or_add_pPr().get_or_add_numPr()
        numbered.get_or_add_ilvl().val, numbered.get_or_add_numId().val = level, 50
    word.add_paragraph("two", "List Number")
    table = word.add_table(3, 3)
    for at, value in enumerate(["Bin", "Part", "Count", "A", "", "42", "", "nut", "7"]):
        table.cell(*divmod(at, 3)).text = value
    table.cell(1, 0).merge(table.cell(2, 0))
    word.save(tmp_path / "a.docx")
    *lines, _, last = (read := text(tmp_path / "a.docx")).split("\n\n")
    assert [*lines, last] == ["Top", "1. one", "§4 x", "4.i x", "4.ii x", "§5 x", "5.i x", "2. two", "Bottom"]
    assert tables_in(read)[0].rows == [["Bin", "Part", "Count"], ["A", "", "42"], ["A", "nut", "7"]]


@pytest.mark.parametrize(
    ("html", "seen"),
    [
        ("<s>5</s>4 m<sup>2</sup> 2<sup>n+1</sup> CO<sub>2</sub>", "~~5~~4 m² 2^(n+1) CO₂"),
        ("<span style='text-decoration: line-through'>5</span>4<i hidden>3</i>", "~~5~~4"),
        ("<ol start=3 type=A><li>x<li value=7>y</ol>", "C. x\nG. y"),
        ("<input value=Ada><select><option>S<option selected>M</select>", "Ada  M"),
        (
            "<table><tr><td>Menu<td><table><tr><td>a<td><td>1</table></table>",
            "Menu\n\n| a |  | 1 |\n| --- | --- | --- |",
        ),
    ],
)
def test_html_reads_as_it_is_seen(tmp_path, html, seen):
    (tmp_path / "a.html").write_text(html)
    assert text(tmp_path / "a.html") == seen


def test_a_pdf_keeps_form_values_powers_and_columns(tmp_path):
    (tmp_path / "form.pdf").write_bytes(pdf("Name:", field=("who", "Ada")))
    assert text(tmp_path / "form.pdf").split() == ["Name:", "[who:", "Ada]"]
    (tmp_path / "power.pdf").write_bytes(pdf("2) Tj /F 8 Tf 4 Ts (8) Tj /F 12 Tf 0 Ts ( bits"))
    assert text(tmp_path / "power.pdf") == "2⁸ bits"
    (tmp_path / "table.pdf").write_bytes(
        pdf("Bin) Tj 90 0 Td (In) Tj 90 0 Td (Out) Tj -180 -14 Td (A) Tj 180 0 Td (7")
    )
    header, row = text(tmp_path / "table.pdf").splitlines()
    assert row.index("7") == header.index("Out")


def test_slides_keep_tables_groups_and_notes(tmp_path):
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[5])
    slide.shapes.title.text = "10"
    power = slide.shapes.title.text_frame.paragraphs[0].add_run()
    power.text = "6"
    power.font._element.set("baseline", "30000")
    slide.shapes.add_group_shape().shapes.add_textbox(0, 0, 9, 9).text = "Grouped"
    slide.shapes.add_table(1, 2, 0, 0, 9, 9).table.cell(0, 1).text = "b"
    slide.notes_slide.notes_text_frame.text = "Aside"
    deck.save(tmp_path / "a.pptx")
    expected = ["## Slide 1", "10⁶", "Grouped", "|  | b |\n| --- | --- |", "Notes: Aside"]
    assert text(tmp_path / "a.pptx").split("\n\n") == expected


def test_a_workbook_gives_each_sheet(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Bin", "Part", "Count"], ["A", None, 42], [None, "nut", 0.5]):
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    book.create_sheet("Notes")["C4"] = "Checked"
    book.save(tmp_path / "a.xlsx")
    assert tables_in(text_of((tmp_path / "a.xlsx").read_bytes(), tmp_path / "a.xlsx", print, None)) == [
        ("Sheet", [["Bin", "Part", "Count"], ["A", "", "42"], ["A", "nut", "0.5"]]),
        ("Notes", [["Checked"]]),
    ]


def test_cells_survive_markdown():
    rows = [["a|b", "2*3*4", "<none>", "C:\\*.txt"], ["`x`", "&amp;", "[a](b)", "snake_case_name"]]
    assert tables_in(pipe_table(rows))[0].rows == rows
    assert tables_in("# T\n\n| **a** | [b](c) |\n|-|-|") == [("T", [["a", "b"]])]


def test_a_named_encoding_is_used(tmp_path):
    (tmp_path / "c.txt").write_bytes("Größe".encode("cp850"))
    assert load_documents([tmp_path], encoding="cp850")[0].text == "Größe"


def test_refuses_an_empty_folder_and_too_much_text(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="no readable document"):
        load_documents([tmp_path])
    monkeypatch.setattr(limits, "CORPUS_CHARS", 3)
    (tmp_path / "a.txt").write_text("four")
    with pytest.raises(InputError, match="limit"):
        load_documents([tmp_path])


@pytest.mark.parametrize(
    "expected",
    [
        ["Dr. J. Smith paid 3.50 dollars, e.g. for tea.", "Use Gate B.", "The end!"],
        ['"Why?" she asked.', "It was\nwrapped."],
        ["Sie kam am 3. Mai an.", "Es regnete."],
        ["서울은 수도이다.", "부산은 항구이다."],
        ["東京です。", "「本当？」", "はい。"],
        ["all in lower case.", "still two."],
    ],
)
def test_finds_sentences(expected):
    assert sentences(" ".join(expected)) == expected


def test_headings_items_and_paragraphs_end_sentences():
    assert sentences("# Title\nText\n\nMore\n- one\n2. two") == ["# Title", "Text", "More", "- one", "2. two"]


@pytest.mark.parametrize("text", ["word " * 1000, "字" * 5000])
def test_an_endless_sentence_is_cut(text):
    assert 0 < max(map(len, sentences(text))) <= 600


@given(st.text() | st.text("aB 1.?\n#。字"), st.integers(1, 20))
def test_passages_lose_nothing_and_resolve(text, words):
    documents = [Document(name="a", text=text)]
    passages = split_passages(documents, words)
    assert "".join("".join(p.text for p in passages).split()) == "".join(text.split())
    assert [resolve(p.ref, documents) for p in passages] == passages
    assert [p.text for p in split_passages(documents, 1)] == sentences(text)


@pytest.mark.parametrize("ref", ["d0:0-1", "d2:0-1", "d1:2-1", "d1:0-99", "calculator"])
def test_a_bad_reference_resolves_to_nothing(ref):
    assert resolve(ref, [Document(name="a", text="Text.")]) is None
