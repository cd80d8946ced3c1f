"""A model's SQL reads the tables, within limits, and does nothing else."""

import socket

import pytest

from core.basics.errors import ToolError
from core.text.document import Document
from tools.documents import load_documents, loading
from tools.tables import engine
from tools.tables import loading as table_loading
from tools.tables.describing import resembling, schema_text
from tools.tables.doubts import doubt_of
from tools.tables.engine import Database

SHOP = (
    Document(name="customers.csv", text="id,town\n1,Tarn\n2,Upper Hale\n3,Tarn\n"),
    Document(name="orders.csv", text="order,customer,count\n1,1,2\n2,2,1\n3,1,3\n"),
)


@pytest.fixture(scope="module")
def shop():
    return Database(SHOP)


@pytest.mark.parametrize(
    "sql",
    [
        "DROP TABLE orders",
        "SELECT 1; DELETE FROM orders",
        "WITH gone AS (DELETE FROM orders RETURNING *) FROM gone",
        "COPY orders TO '{out}'",
        "ATTACH '{out}'",
        "FROM read_csv('{secret}')",
        "FROM '{secret}'",
        "FROM query('DELETE FROM orders')",
        "FROM enable_logging(storage = 'file', storage_path = '{out}')",
        "LOAD httpfs",
        "SET memory_limit = '90GB'",
        "SELECT current_setting('temp_directory')",
        "SELECT repeat('x', 100)",
        "SELECT range(100)",
        "SELECT lpad('x', 10 * 10, 'y')",
        "SELECT printf('%10000d', 1)",
        "SELECT sleep_ms(1)",
        "",
    ],
)
def test_only_one_select_on_the_tables_runs(shop, sql, tmp_path):
    (tmp_path / "secret.csv").write_text("a\nhidden\n")
    with pytest.raises(ToolError) as refusal:
        shop.run(sql.format(out=tmp_path / "out", secret=tmp_path / "secret.csv"))
    assert "hidden" not in str(refusal.value)
    assert not (tmp_path / "out").exists()
    assert shop.run("SELECT count(*), lpad('7', 3, '0') FROM orders").rows == [[3, "007"]]


def test_the_engine_itself_refuses_what_the_parser_might_let_through(tmp_path, monkeypatch):
    monkeypatch.setattr(loading, "COPIED_BYTES", 1)
    monkeypatch.setattr(table_loading, "LOADED_BYTES", 1)
    monkeypatch.setattr(engine, "checked", lambda db, sql, names: (sql, {}))
    for name in ("given", "beside"):
        (tmp_path / f"{name}.csv").write_text("a\n1\n")
    database = Database(load_documents([tmp_path / "given.csv"]))
    for sql, cause in {
        "DROP VIEW given": "read-only",
        f"FROM '{tmp_path / 'beside.csv'}'": "Permission",
        "LOAD sqlite": "Permission|disabled",
        "SET enable_external_access = true": "locked",
    }.items():
        with pytest.raises(ToolError, match=cause):
            database.run(sql)
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        with pytest.raises(ToolError, match=r"Permission|extension"):
            database.run(f"FROM read_csv('http://127.0.0.1:{server.getsockname()[1]}/a.csv')")
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.parametrize(
    ("limit", "sql", "cause"),
    [
        ({"SECONDS": 0.2}, "SELECT sum(range % 7) FROM range(1000000000000)", "more than 0.2 s"),
        (
            {"MEMORY": "80MB", "SPILL": "1MB"},
            "SELECT len(list(range)) FROM range(50000000)",
            "80MB of memory",
        ),
        ({"ROWS": 150}, "FROM range(1000000000000)", "limit of 150 rows"),
        ({"RESULT_CHARS": 500}, "SELECT lpad('', 999, 'x')", "500 characters"),
    ],
)
def test_time_memory_and_rows_are_limited(monkeypatch, limit, sql, cause):
    for name, value in limit.items():
        monkeypatch.setattr(engine, name, value)
    database = Database(SHOP)
    with pytest.raises(ToolError, match=cause):
        database.run(sql)
    assert database.run("SELECT max(order) FROM orders ORDER BY 1").rows == [[3]]


def test_an_error_names_the_table_that_has_the_column(shop):
    with pytest.raises(ToolError, match="town is a column of customers"):
        shop.run("SELECT town FROM orders")


def test_the_model_is_told_of_joins_and_of_cells_like_its_question(shop):
    joins = [line for line in schema_text(shop, "").splitlines() if "REFERENCES" in line]
    assert joins == ["  customer INT REFERENCES customers(id),"]
    assert resembling(shop, "Who lives in upperr hale?") == ["customers.town = 'Upper Hale'"]


@pytest.mark.parametrize(
    ("sql", "doubt"),
    [
        ("SELECT town FROM customers c JOIN orders o ON c.id = o.customer WHERE count = 1", ""),
        ("SELECT town FROM customers c JOIN orders o ON c.id = o.customer", "JOIN repeats rows"),
        ("SELECT town FROM customers c JOIN parts p ON c.id = p.order_id", "orders.customer = customers.id"),
        ("SELECT town FROM customers WHERE id NOT IN (SELECT order_id FROM parts)", "different keys"),
        ("SELECT town FROM customers WHERE id IN (SELECT id FROM parts)", "different keys"),
        ("SELECT town FROM customers WHERE id IN (SELECT customer FROM orders)", ""),
        ("SELECT nullif(town, 'Tarn') FROM customers GROUP BY 1 ORDER BY count(*) DESC LIMIT 1", "have no"),
    ],
)
def test_a_query_that_ran_may_still_be_doubted(sql, doubt):
    database = Database((*SHOP, Document(name="parts.csv", text="id,order_id\n7,1\n8,1\n9,3\n")))
    found = doubt_of(database, database.run(sql))
    assert doubt in found and bool(found) == bool(doubt)


@pytest.mark.parametrize(
    ("selected", "grouped", "doubted"),
    [
        ("count(id)", "customers.town", True),
        ("town, count(*)", "town", False),
        ("upper(town), count(*)", "town", False),
        ("upper(town) AS place, count(*)", "place", False),
        ("count(*)", "town ORDER BY 1 DESC LIMIT 1", False),
    ],
)
def test_figures_for_groups_that_are_not_named_are_doubted(shop, selected, grouped, doubted):
    found = doubt_of(shop, shop.run(f"SELECT {selected} FROM customers GROUP BY {grouped}"))
    assert found == "The rows do not say which town each is for. Select town too." * doubted
