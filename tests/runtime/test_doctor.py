import json
import sqlite3
from contextlib import closing

import pytest

from core.store.database import Database
from gemento_tui.cli.main import invoke
from tests.support.model_server import ModelServer


@pytest.fixture
def doctor(capsys):
    def run(*arguments):
        code = invoke(["doctor", "--json", *map(str, arguments)])
        report = json.loads(capsys.readouterr().out)
        assert code == (0 if report["ok"] else 1)
        return {check["name"]: check for check in report["checks"]}

    return run


def test_a_healthy_lab_passes_and_is_left_as_it_was(doctor, tmp_path):
    Database(tmp_path / "lab.db").close()
    before = sorted(tmp_path.rglob("*"))
    with ModelServer(capabilities=["tools"]) as server:
        checks = doctor("--host", server.url, "--db", tmp_path / "lab.db")
    assert all(check["ok"] for check in checks.values())
    assert "native tool calls" in checks["capabilities"]["detail"]
    assert sorted(tmp_path.rglob("*")) == before


def test_a_bare_machine_is_sent_to_setup(doctor):
    assert "gemento setup" in doctor()["server"]["fix"]


def test_a_broken_config_is_a_finding(doctor, tmp_path):
    (tmp_path / "config.toml").write_text("model = ")
    assert "not valid TOML" in doctor()["config"]["detail"]


def test_a_missing_model_and_a_bad_database_are_both_told(doctor, tmp_path):
    (tmp_path / "junk.db").write_text("not a database" * 100)
    with ModelServer() as server:
        checks = doctor("--host", server.url, "--model", "scripted:2b", "--db", tmp_path / "junk.db")
    assert "scripted:1b" in checks["model"]["fix"]
    assert not checks["database"]["ok"]


def test_someone_elses_database_is_a_finding(doctor, tmp_path):
    with closing(sqlite3.connect(tmp_path / "other.db")) as other:
        other.execute("CREATE TABLE notes (text)")
    assert "another program" in doctor("--db", tmp_path / "other.db")["database"]["detail"]
