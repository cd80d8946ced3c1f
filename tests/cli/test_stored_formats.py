"""What a released version stored must open, whole, for ever. The files in store/formats are never remade."""

import shutil

import pytest

from tests.store.formats import FORMATS
from tests.support.http_scripts import settling
from tests.support.model_server import ModelServer, prompt_of


@pytest.fixture(autouse=True)
def old_database(tmp_path, monkeypatch):
    monkeypatch.setenv("GEMENTO_DB", shutil.copy(FORMATS / "format-1.db", str(tmp_path / "old.db")))


def test_a_paused_fork_opens_and_goes_on(gemento):
    assert len(gemento("sessions", "--json").json) == 6
    (fork,) = gemento("sessions", "--status", "paused", "--json").json
    shown = gemento("show", fork["id"], "--json").json
    assert [step["role"] for step in shown["steps"]] == ["proposer", "sums", "edit"]
    assert shown["steps"][1]["tool_calls"][0]["result"] == 8058
    with ModelServer(settling) as server:
        assert gemento("resume", fork["id"], "--host", server.url).out == "6,363\n"
    assert all(
        text in prompt_of(server.requests[0]) for text in ("Eldwick", "Nothing is rejected.", "Count twice.")
    )


def test_a_batch_reports_and_is_scored_again(gemento):
    (batch,) = gemento("batch", "--list", "--json").json
    report = gemento("batch", "--rescore", batch["id"], "--json").json
    assert [(one["recipe"], one["mean"]) for one in report["conditions"]] == [("raw", 0.5), ("abc", 0.5)]


def test_an_old_batch_says_what_was_harmed_and_settled(gemento):
    (batch,) = gemento("batch", "--list", "--json").json
    first, again = (gemento("report", batch["id"], "--json").json["conditions"] for _ in range(2))
    raw, abc = first
    assert (abc["harmed"]["count"], abc["harmed"]["total"], abc["rescued"]["count"]) == (0, 2, 0)
    assert (abc["settled_right"]["count"], abc["settled_right"]["total"]) == (1, 2)
    assert (raw["settled_right"], again) == (None, first)


def test_an_exported_session_imports(gemento):
    imported = gemento("import", FORMATS / "session-1.json", "--json").json
    assert (imported["status"], imported["answer"], imported["calls"]) == ("finished", "6,363", 4)
