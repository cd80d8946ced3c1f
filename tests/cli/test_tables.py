"""Asking a table from the command line."""

import json

from tests.support.model_server import ModelServer
from tools.documents import loading

TOTALS = "SELECT town, sum(amount) AS total FROM sales GROUP BY town ORDER BY town"
ROWS = {"columns": ["town", "total"], "rows": [["=Leeds", 6], ["York", -5]]}


def test_rows_are_given_and_saved_until_the_file_changes(gemento, tmp_path, monkeypatch):
    monkeypatch.setattr(loading, "COPIED_BYTES", 10)
    sales, out = tmp_path / "sales.csv", tmp_path / "rows.csv"
    sales.write_text("town,amount\n=Leeds,2\nYork,(5)\n=Leeds,4\n")
    assert (
        gemento("tool", "sql", json.dumps({"query": TOTALS}), "--doc", sales, "--json").json["result"] == ROWS
    )
    with ModelServer([json.dumps({"kind": "question", "sql": TOTALS})]) as server:
        asking = ("run", "Totals by town?", "--doc", sales, "--host", server.url, "--json", "-o")
        asked = gemento(*asking, out)
        assert (asked.code, asked.json["value"]) == (0, ROWS)
        assert out.read_text("utf-8-sig").split() == ["town,total", "'=Leeds,6", "York,-5"]
        assert gemento(*asking, sales).code == 2
        sales.write_text("town,amount\nYork,1\n")
        later = gemento("continue", asked.json["session"], "And now?")
        assert later.code == 1 and "has changed since this session began" in later.err
