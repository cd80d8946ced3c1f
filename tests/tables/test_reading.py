"""Tables and logs as people save them give the values of a clean one, or a message that names the cause."""

import gzip
import json
import sqlite3
from contextlib import closing

import duckdb
import openpyxl
import pytest

from core.basics.errors import InputError, ToolError
from tests.support.logs import events
from tools.documents import load_documents, loading
from tools.tables import holds_tables
from tools.tables import loading as table_loading
from tools.tables.engine import Database, database_for

SUM = "SELECT sum(amount), count(*) FROM a"


@pytest.fixture
def files(tmp_path):
    def load(contents, encoding=None):
        for name, content in contents.items():
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_documents([tmp_path], encoding=encoding)

    return load


@pytest.fixture(params=["stored", "by path", "in place"])
def any_size(request, monkeypatch):
    """Each way in which a file can be held."""
    if request.param != "stored":
        monkeypatch.setattr(loading, "COPIED_BYTES", 10)
    if request.param == "in place":
        monkeypatch.setattr(table_loading, "LOADED_BYTES", 10)


@pytest.mark.parametrize(
    "text",
    [
        'payee,amount\nRent,"$1,200.00"\nFee,($12.50)\nTea,$3\n',
        "payee;amount\nRent;1.200,00 €\nFee;-12,50 €\nTea;3 €\n",
        "sep=;\npayee;amount\nRent;1\u00a0200\nFee;12,5-\nTea;3\n",
        "payee\tamount\nRent\t1'200\nFee\t−12.5\nTea\t+3\n",
        "Spending, March\n\npayee,amount\nRent,1200\nFee,-12.5\nTea,3\n",
        "Account,77,\nPeriod,March,\npayee,amount,note\nRent,1200,\nFee,-12.5,x\nTea,3,\n",
        "payee,amount\nRent,1200\n,\nFee,-12.5\npayee,amount\nTea,3\nTOTAL:,1190.50\n\nSource: the bank\n",
        "payee,amount\nRent,1200\nFee,-12.5\nHome total,1187.5\nTea,3\nSubtotal,3\nGrand Total,1190.5\n",
        "payee,amount\nRent,1200\nFee,-12.5\nTea,3\n,1190.5\n",
        "payee,amount\nTotal Recall,1200\nTotal,-12.5\nTea,3\n",
        " payee , amount ,\n Rent , 1200 ,\nFee, -12.5,\nTea,3,\n",
        "payee,amount\nRent,1190.5\nFee,n/a\nTea,-\n",
        "```csv\npayee,amount\n,(EUR)\nRent,1200\nFee,-12.5\nTea,3\n```\n",
        "payee,amount\nRent,1200\nFee,-12.5\nTea,3\n\nSaldo,1190.5\n",
        "payee,amount\n1,1200\n2,-12.5\n3,3\nSum,1190.5\nAverage,396.83\n",
        "amount\n1200\n-12,5\n3\n",
    ],
)
def test_a_table_as_it_was_saved_gives_the_same_sum(files, text):
    assert Database(files({"a.csv": text})).run(SUM).rows == [[1190.5, 3]]


@pytest.mark.usefixtures("any_size")
@pytest.mark.parametrize("pack", [str.encode, lambda text: gzip.compress(text.encode("utf-16"))])
def test_the_size_of_a_file_changes_no_value(files, pack):
    text = 'Costs;;\r\n\r\npayee;amount;zip\r\n"Ré\r\nnt";1.200,00;01234\r\n'
    text += ";;\r\nFee;(9,50)\r\nTotal;1.190,50;\r\n"
    result = Database(files({"a.csv.gz": pack(text)})).run("SELECT payee[:2], amount, zip FROM a")
    assert result.rows == [["Ré", 1200, "01234"], ["Fe", -9.5, None]]
    assert "Total | 1.190,50" in result.notes[1]


@pytest.mark.usefixtures("any_size")
def test_cells_beyond_the_sample_decide_a_column_too(files, monkeypatch):
    monkeypatch.setattr(table_loading, "_SAMPLE", 2)
    text = "amount,zip,day,late\n" + "1,1234,01/02/2025,\n" * 3 + "0.125,01234,25/02/2025,7\n"
    query = "SELECT sum(amount), count(DISTINCT zip), max(month(day)), sum(late) FROM a"
    assert Database(files({"a.csv": text})).run(query).rows == [[3.125, 2, 2, 7]]


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ("1.234|2.500", "decimals or for thousands"),
        ("$5|€7", "different units"),
        ("2 kg|500 g", "different units"),
        ("5|7|see note", "'see note' is no number"),
        ("03/04/2025|05/04/2025", "day or the month first"),
    ],
)
def test_a_column_with_no_one_reading_stays_text_and_says_why(files, cells, cause):
    database = Database(files({"a.csv": "id;amount\n" + "".join(f"x;{c}\n" for c in cells.split("|"))}))
    with pytest.raises(ToolError, match=cause):
        database.run(SUM)
    assert cause in database.run("SELECT max(amount) FROM a").notes[0]


@pytest.mark.parametrize("end", ["", "Total,60000.0\n", ",60000.0\n"])
def test_a_long_table_gives_the_same_sum(files, end):
    text = "payee,amount\n" + "The corner shop by the mill,2.5\n" * 24_000 + end
    assert Database(files({"a.csv": text})).run(SUM).rows == [[60_000, 24_000]]


def test_dates_in_many_forms(files):
    text = "a;b;c;d;e;f\n03.04.2025;03/04/2025;25/04/2025 9:30;3-Apr-25;2025-04-03T23:00:00+02:00;1.2.10\n"
    assert Database(files({"a.csv": text})).run("FROM a").rows == [
        ["2025-04-03", "2025-04-03", "2025-04-25 09:30:00", "2025-04-03", "2025-04-03 23:00:00", "1.2.10"]
    ]


def test_every_format_gives_tables_that_are_named_after_their_files(files, tmp_path):
    book = openpyxl.Workbook()
    for sheet in (book.active, book.create_sheet("Q 2")):
        for row in (["Costs"], [], [None, sheet.title, "amount"], [None, "x", 2.5], [None, "Total", 2.5]):
            sheet.append(row)
    book.save(tmp_path / "book.xlsx")
    duckdb.execute(f"COPY (SELECT 2.5 AS amount, '07' AS code) TO '{tmp_path / 'p.parquet'}'")
    with closing(sqlite3.connect(tmp_path / "shop.db")) as db:
        db.executescript("CREATE TABLE t (amount, s); INSERT INTO t VALUES (2.5, ''); CREATE TABLE u (z);")
    documents = files(
        {
            "array.json": json.dumps({"meta": 1, "data": [{"amount": "$2.50", "http": {"status": 404}}]}),
            "2024 [a].v1.jsonl": '{"amount": 2}\n{"amount": 0.5, "b": true}\n',
            "page.html": "<table><tr><th>amount<th>h</tr><tr><td>2.5<td></tr></table>",
            "README.md": "Nothing but words.",
        }
    )
    database = Database(documents)
    for name in ("book_Sheet", "book_Q_2", "p", "shop_t", "array", "2024__a_", "page"):
        assert database.run(f"SELECT sum(amount) FROM {name}").rows == [[2.5]], name
    assert database.run("SELECT http.status, code, s FROM array, p, shop_t").rows == [[404, "07", ""]]
    assert [holds_tables([one]) for one in documents].count(False) == 1


def test_a_workbook_gives_what_a_person_sees_or_says_that_it_cannot(files, tmp_path):
    book = openpyxl.Workbook()
    for row in (["town", "amount"], ["Be\u0301ziers", 1], [None, 2], ["Hale", "#DIV/0!"], ["Tarn", "=B2"]):
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    book.save(tmp_path / "a.xlsx")
    result = Database(files({})).run(f"{SUM} WHERE town = 'Béziers'")
    assert result.rows == [[3, 2]]
    assert "2 cells read as empty" in result.notes[0]


def test_files_with_the_same_columns_are_also_one_table(files):
    texts = {
        "sales_1.csv": "a,amount\nx,1\n",
        "sales_2.csv": "AMOUNT,A\n2.5,y\n",
        "bad.csv": "a,b\n1,2\n1,2,3\n",
    }
    result = Database(files(texts)).run("SELECT file, amount FROM all_sales")
    assert result.rows == [["sales_1", 1], ["sales_2", 2.5]]
    assert "line 3 has more cells" in result.notes[0]


def test_a_session_on_a_file_that_has_changed_says_so(files, monkeypatch, tmp_path):
    monkeypatch.setattr(loading, "COPIED_BYTES", 10)
    documents = files({"a.csv": "payee,amount\nRent,1\n"})
    assert database_for(documents) is database_for(documents)
    (tmp_path / "a.csv").write_text("payee,amount\nRent,22\n")
    with pytest.raises(InputError, match="has changed"):
        database_for(documents)


@pytest.mark.usefixtures("any_size")
def test_a_log_has_its_fields_whatever_litter_is_in_it(files):
    made = list(events(300))
    lines = [event.line.replace("WARN", "\x1b[33mWARN\x1b[0m").encode() for event in made]
    lines[7] += "\nTraceback (most recent call last):\n  File 'ERROR.py'\nKeyError: Zoë".encode()
    lines.append(b"2031-05-03 23:59:59 FATAL \xff out of luck")
    lines[0] = b"\0" * 300_000 + lines[0]
    database = Database(files({"gate.log.1": b"\r\n".join(lines)}))
    refused = [event for event in made if event.kind == "refused" and event.address == "10.0.0.1"]
    query = "SELECT count(*), sum(port) FROM gate WHERE level = 'WARN' AND ip = '10.0.0.1'"
    assert database.run(query).rows == [[len(refused), sum(event.size for event in refused)]]
    query = "SELECT count(*), count(DISTINCT entry), count(level), max(hour(time)) FROM gate"
    assert database.run(query).rows == [[304, 301, 301, 23]]
    assert database.run("SELECT line_number FROM gate WHERE trace LIKE '%Zoë'").rows == [[8]]


def test_a_web_servers_log_has_the_usual_names(files):
    line = (
        '10.0.0.{0} - - [10/Oct/2030:13:55:3{0} -0700] "GET /a?b={0},c HTTP/1.1" {1} {2} "-" "Fox (X; {0})"\n'
    )
    text = line.format(1, 200, 30) + line.format(2, 404, "-") + line.format(3, 200, 12)
    query = "SELECT status, sum(bytes), min(path), min(hour(time)) FROM access GROUP BY 1 ORDER BY 1"
    assert Database(files({"access.log": text})).run(query).rows == [
        [200, 42, "/a?b=1,c", 13],
        [404, None, "/a?b=2,c", 13],
    ]


@pytest.mark.usefixtures("any_size")
def test_a_log_in_a_code_page_is_never_misread_in_silence(tmp_path):
    (log := tmp_path / "a.log").write_bytes("10:00:01 INFO José is in\n".encode("cp1252") * 3)
    with pytest.raises(InputError, match="may be Windows-1252"):
        load_documents([log])
    database = Database(load_documents([log], encoding="cp1252"))
    assert database.run("SELECT count(*) FROM a WHERE line LIKE '%José%'").rows == [[3]]


def test_a_log_in_a_windows_code_page_reads_as_one_in_utf8(files):
    text = "".join(
        f"2031-05-03 10:00:{n:02} INFO {'Müller' if n % 2 else 'Smith'} logged in\n" for n in range(40)
    )
    database = Database(files({"gate.log": text.encode("cp1252")}))
    assert database.run("SELECT count(*) FROM gate WHERE line LIKE '%Müller%'").rows == [[20]]
