import json
import sqlite3
from contextlib import closing

import pytest

from core.store.database import Database
from gemento_tui.cli.main import invoke
from tests.support.model_server import OUT_OF_MEMORY, ModelServer, Raw, Say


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


@pytest.mark.parametrize("mark", ["CREATE TABLE notes (text)", "PRAGMA application_id = 7"])
def test_someone_elses_database_is_a_finding(doctor, tmp_path, mark):
    with closing(sqlite3.connect(tmp_path / "other.db")) as other:
        other.execute(mark)
    assert "another program" in doctor("--db", tmp_path / "other.db")["database"]["detail"]


def capable(body):
    if body.get("tools"):
        return Say(calls=[("tide_time", {"harbour": "Dover"})])
    if body.get("logprobs"):
        odds = [{"token": "Yes", "top_logprobs": [{"token": "Yes", "logprob": -0.1}]}]
        return Raw(json.dumps({"message": {"content": "Yes"}, "logprobs": odds, "done": True}).encode())
    return {"hue": "green"} if body.get("format") else "1 2 3 4 5 6"


def test_a_capable_server_needs_no_advice(doctor):
    with ModelServer(capable, capabilities=["tools", "thinking"], delay=0.04) as server:
        checks = doctor("--host", server.url)
    assert {"reply", "thinking", "schema", "tools", "logprobs", "parallel"} <= set(checks)
    assert [name for name, check in checks.items() if check["fix"]] == []


def test_each_shortfall_of_a_server_is_found(doctor):
    script = [Say("1 2 3 4", thinking="Well now")]
    with ModelServer(script, capabilities=["tools", "thinking"], delay=0.04, slots=1) as server:
        checks = doctor("--host", server.url)
    advised = [name for name, check in checks.items() if check["fix"]]
    assert advised == ["thinking", "schema", "tools", "logprobs", "parallel"]
    assert not checks["schema"]["ok"]


def test_a_model_that_cannot_load_is_tried_once(doctor):
    with ModelServer([OUT_OF_MEMORY]) as server:
        assert "out of memory" in doctor("--host", server.url)["reply"]["detail"]
    assert len(server.requests) == 1
