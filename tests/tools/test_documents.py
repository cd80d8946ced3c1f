import io

import docx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pypdf import PdfWriter
from pypdf.generic import DictionaryObject, NameObject, StreamObject

from core.basics import limits
from core.basics.decoding import decode
from core.basics.errors import InputError
from core.text.document import Document
from core.text.passages import resolve, split_passages
from core.text.sentences import sentences
from tools.documents import load_documents


def pdf(*pages, password=None, cipher=None):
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
    if cipher:
        writer.encrypt("", "owner", algorithm=cipher)
    writer.write(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("utf-8-sig", "Cầu Long Biên"),
        ("utf-16", "Größe 東京"),
        ("cp1252", "Die Größe der Brücke"),
        ("cp1252", "Ação e emoção"),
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
    assert [d.text for d in documents] == ["# Notes", "Café\n\nTwo bold words\n\na 1", "Page one."]
    for warning, name in zip(warnings, [".hidden", "loop", "photo.png", "c.pdf"], strict=True):
        assert name in warning


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("missing.txt", None, "No such file"),
        ("empty.txt", b" \n", "no text"),
        ("sheet.xlsx", b"PK\x03\x04\0\0", "not text"),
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


def test_word_files_protected_pdfs_and_a_named_encoding(tmp_path):
    word = docx.Document()
    word.add_paragraph("Before")
    first, second = word.add_table(2, 2).rows
    first.cells[0].merge(first.cells[1]).text = "Stock"
    second.cells[0].text, second.cells[1].text = "bolts", "42"
    word.add_paragraph("After")
    word.save(tmp_path / "a.docx")
    (tmp_path / "b.pdf").write_bytes(pdf("No printing.", cipher="AES-256"))
    (tmp_path / "c.txt").write_bytes("Größe".encode("cp850"))
    texts = [document.text for document in load_documents([tmp_path], encoding="cp850")]
    assert texts == ["Before\n\nStock\nbolts | 42\n\nAfter", "No printing.", "Größe"]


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
