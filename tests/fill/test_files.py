"""The file comes back whole."""

import csv
import datetime
import io
import json
import zipfile

import duckdb
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.chart import BarChart, Reference

from core.basics.errors import InputError
from gemento_tui.fill.job import read_labels
from gemento_tui.fill.sheet import Sheet
from gemento_tui.fill.splicing import into_csv

COLUMNS = ["team", "team_doubt"]


def filled(path, cells, suffix=None, **options):
    out = path.with_name("out" + (suffix or path.suffix))
    sheet = Sheet(path, options.get("sheet"), options.get("encoding"), "team")
    sheet.write(out, COLUMNS, [dict(zip(COLUMNS, row, strict=False)) for row in cells])
    return out


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_csv_keeps_every_byte_that_is_not_filled(tmp_path, encoding):
    text = 'Tickets für März\r\n\r\nid;"text";team\r\n007;"two\nlines; ""größer""";a\r\n\r\n=1+1; +49 30 1;'
    (path := tmp_path / "in.csv").write_bytes(text.encode(encoding))
    out = filled(path, [(), ("=cmd|x;y", 0.25)], encoding=encoding if encoding == "cp1252" else None)
    wanted = text.replace("team", "team;team_doubt").replace(";a\r", ";a;\r") + '"\'=cmd|x;y";0.25'
    assert out.read_bytes() == wanted.encode(encoding)


def test_a_value_that_the_encoding_lacks_turns_the_file_into_utf8(tmp_path):
    (path := tmp_path / "in.csv").write_bytes("text\ncafé\n".encode("cp1252"))
    out = filled(path, [("東京", 0.5)], encoding="cp1252")
    assert out.read_bytes().decode("utf-8-sig") == "text,team,team_doubt\ncafé,東京,0.5\n"


@given(
    st.lists(st.lists(st.text('a,"\r\n é', max_size=5), min_size=2, max_size=2), min_size=1), st.booleans()
)
def test_splicing_agrees_with_the_csv_module(rows, quote_all):
    text = io.StringIO(newline="")
    csv.writer(text, quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL).writerows(rows)
    reader, edits, line = csv.reader(io.StringIO(text.getvalue(), newline="")), {}, 1
    for row in reader:
        edits[line], line = {2: row[0]}, reader.line_num + 1
    spliced = into_csv(text.getvalue(), ",", edits)
    assert list(csv.reader(io.StringIO(spliced, newline=""))) == [[*row, row[0]] for row in rows]


@pytest.mark.parametrize(("name", "form"), [("in.jsonl", "{}\n\n{}\n"), ("in.json", "[\n {},\n {}\n]")])
def test_json_keeps_its_numbers_keys_and_layout(tmp_path, name, form):
    first, second = '{"n":1.10,"team": null, "x":{"team":"\\u00e9"}', '{"big": 123456789012345678901234'
    (path := tmp_path / name).write_text(form.format(first + "}", second + "}"))
    wanted = form.format(
        first.replace("null", '"é"') + ', "team_doubt": 0.5}', second + ', "team": null, "team_doubt": null}'
    )
    assert filled(path, [("é", 0.5), ()]).read_text("utf-8") == wanted


def test_a_workbook_keeps_its_other_sheets_formats_formulas_and_charts(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["other"]), book.active.append(["sheet"])
    sheet = book.create_sheet("Tickets")
    day = datetime.datetime(2024, 3, 5)
    for row in (["Report"], [], ["id", "team", "day", "sum"], ["007", None, day, "=1+1"], [8, '=""', day, 2]):
        sheet.append(row)
    sheet["A5"].number_format = "0000"
    (chart := BarChart()).add_data(Reference(sheet, 4, 4, 4, 5))
    sheet.add_chart(chart)
    book.save(path := tmp_path / "in.xlsx")
    out = filled(path, [("=HYPERLINK(1)\x07", 0.5), ("b", 0.1)])
    again = openpyxl.load_workbook(out)["Tickets"]
    assert list(again.values)[2:] == [
        ("id", "team", "day", "sum", "team_doubt"),
        ("007", "=HYPERLINK(1)", day, "=1+1", 0.5),
        (8, '=""', day, 2, 0.1),
    ]
    assert (again["B4"].data_type, again["A5"].number_format) == ("s", "0000")
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(out) as new:
        assert [name for name in old.namelist() if old.read(name) != new.read(name)] == [
            "xl/worksheets/sheet2.xml"
        ]
    with pytest.raises(InputError, match="several sheets: Sheet, Tickets"):
        Sheet(path, None, None, "mood")


def test_parquet_keeps_its_types_and_order(tmp_path):
    path = tmp_path / "in.parquet"
    rows = "('007', 1.10::DECIMAL(5,2), DATE '2024-03-05', [1], 3::INT2), ('8', NULL, NULL, [], NULL)"
    duckdb.sql(f"COPY (FROM (VALUES {rows}) t(id, cost, day, list, team)) TO '{path}'")
    before, after = duckdb.read_parquet(str(path)), duckdb.read_parquet(str(filled(path, [(), (4, 0.5)])))
    assert after.types[:-1] == before.types
    assert after.fetchall() == [(*before.fetchall()[0], None), ("8", None, None, [], 4, 0.5)]


@pytest.mark.parametrize("suffix", [".xlsx", ".parquet", ".jsonl", ".tsv"])
def test_another_format_keeps_codes_as_text(tmp_path, suffix):
    (path := tmp_path / "in.csv").write_text('id,text\n007,"a\nb"\n008,c\n')
    table = Sheet(filled(path, [("x", 0.5), ()], suffix), None, None, "team").table
    assert table.columns == ["id", "text", *COLUMNS]
    assert [[str(cell or "") for cell in row] for row in table.rows] == [
        ["007", "a\nb", "x", "0.5"],
        ["008", "c", "", ""],
    ]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("l.txt", "bug: it breaks, badly\n\nidea\n"),
        ("l.csv", 'label,description\nbug,"it breaks, badly"\nidea,\n'),
        ("l.csv", 'bug,"it breaks, badly"\nidea,\n'),
        ("l.json", json.dumps({"bug": "it breaks, badly", "idea": ""})),
        ("l.json", json.dumps([{"name": "bug", "description": "it breaks, badly"}, "idea"])),
    ],
)
def test_labels_come_from_a_file(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    assert read_labels(tmp_path / name) == {"bug": "it breaks, badly", "idea": ""}
