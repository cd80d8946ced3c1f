import json
import signal
import subprocess
import sys

import pytest

from tests.support.http_scripts import settling
from tests.support.lab import QUESTION
from tests.support.model_server import (
    CUT,
    ERROR_LINE,
    MODEL,
    NO_DONE,
    OUT_OF_MEMORY,
    OVERFLOW,
    ModelServer,
    Say,
    Status,
    prompt_of,
    unused_url,
)

RUN_KEYS = {"session", "status", "stop_reason", "answer", "loops", "calls", "prompt_tokens", "output_tokens"}


@pytest.fixture
def server(monkeypatch):
    with ModelServer(settling) as server:
        monkeypatch.setenv("OLLAMA_HOST", server.url)
        yield server


def test_run_prints_the_answer_alone(gemento, server):
    result = gemento("run", QUESTION, "--recipe", "auto-rules")
    assert (result.code, result.out) == (0, "6,363\n")
    assert "solver" in result.err
    result = gemento("run", QUESTION)
    assert result.out.startswith("Packed: 237") and result.out.endswith("Answer: 6,363\n")


def test_a_breakpoint_pauses_before_each_turn_of_its_stage(gemento, server):
    paused = gemento("run", QUESTION, "--recipe", "abc", "--break", "judge", "--json")
    assert (paused.code, paused.json["status"], paused.json["calls"]) == (0, "paused", 2)
    assert "Breakpoint: before judge." in paused.err
    typo = gemento("resume", paused.json["session"], "--break", "jugde")
    assert typo.code == 2 and "judge" in typo.err
    assert gemento("resume", paused.json["session"], "--break", "judge", "--json").json["calls"] > 2


def test_pause_edit_fork_and_resume(gemento, server, tmp_path):
    paused = gemento("run", QUESTION, "--recipe", "abc", "--steps", 1, "--json").json
    assert paused.keys() >= RUN_KEYS and (paused["status"], paused["calls"]) == ("paused", 1)
    tattoo = gemento("show", paused["session"], "--json").json["tattoo"]
    tattoo["assertions"].append({"text": "Nothing is rejected."})
    (tmp_path / "t.json").write_text(json.dumps(tattoo), encoding="utf-8-sig")

    fork = gemento(
        "fork", paused["session"], "--at", 1, "--tattoo", tmp_path / "t.json", "--steps", 0, "--json"
    ).json
    assert len(server.requests) == 1
    assert gemento("resume", fork["session"], "--json").json["status"] == "finished"
    assert "Nothing is rejected." in prompt_of(server.requests[1])
    steps = gemento("show", fork["session"], "--json").json["steps"]
    assert [step["role"] for step in steps] == ["proposer", "edit", "critic", "judge"]
    assert [s["id"] for s in gemento("sessions", "--json").json] == [fork["session"], paused["session"]]


def test_a_session_keeps_its_model_unless_a_fork_names_another(gemento, server, monkeypatch):
    server.models.append("other:2b")
    key = gemento("run", QUESTION, "--model", MODEL, "--steps", 0, "--json").json["session"]
    monkeypatch.setenv("GEMENTO_MODEL", "other:2b")
    assert gemento("resume", key, "--model", "other:2b").code == 2
    assert gemento("resume", key, "--json").json["model"] == MODEL
    assert gemento("fork", key, "--at", 0, "--model", "other:2b", "--json").json["model"] == "other:2b"


def test_a_task_is_scored_and_its_gold_is_never_sent(gemento, server, tmp_path):
    (tmp_path / "t.csv").write_text(f'prompt,answer\n"{QUESTION}",6363\nName it.,Zanzibar\n')
    assert gemento("run", "--task", f"{tmp_path}/t.csv:1", "--json").json["score"] == 1
    assert gemento("run", "--task", f"{tmp_path}/t.csv:2", "--recipe", "abc", "--json").json["score"] == 0
    assert "Zanzibar" not in json.dumps(server.requests)


def test_a_session_resumes_after_its_document_has_gone(gemento, server, tmp_path):
    (tmp_path / "n.md").write_text("The mill stands in Eldwick.")
    key = gemento(
        "run", "Where is the mill?", "--recipe", "rag", "--doc", tmp_path / "n.md", "--steps", 0, "--json"
    ).json["session"]
    (tmp_path / "n.md").unlink()
    assert gemento("resume", key).code == 0
    assert "Eldwick" in prompt_of(server.requests[0])


def test_an_export_never_replaces_the_database(gemento, server, tmp_path):
    db = tmp_path / "mine.db"
    key = gemento("run", QUESTION, "--steps", "0", "--db", db, "--json").json["session"]
    assert gemento("export", key, "-o", db, "--db", db).code == 2
    assert gemento("show", key, "--db", db).code == 0


def test_a_batch_is_one_line_of_the_listing(gemento, server, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    key = gemento("run", QUESTION, "--steps", "0", "--json").json["session"]
    batch = gemento("batch", "quick", "--recipe", "raw", "--limit", 3, "--json").json["batch"]
    _, first, second = gemento("sessions").out.splitlines()
    assert (first.split()[:2], second.split()[0]) == ([batch, "batch"], key) and "3 trials" in first
    assert len(gemento("sessions", "--batch", batch).out.splitlines()) == 4


def test_an_export_has_the_format_that_its_name_promises(gemento, server, tmp_path):
    (tmp_path / "sales.csv").write_text("town,amount\nLeeds,2\nYork,5\nLeeds,4\n")
    server.script = ["SELECT town, sum(amount) AS total FROM sales GROUP BY town ORDER BY town"]
    asked = gemento("run", "Totals by town?", "--doc", tmp_path / "sales.csv", "--recipe", "query", "--json")
    assert gemento("export", asked.json["session"], "-o", tmp_path / "rows.csv").code == 0
    assert (tmp_path / "rows.csv").read_text("utf-8-sig").split() == ["town,total", "Leeds,6", "York,5"]
    plain = gemento("run", QUESTION, "--steps", "0", "--json").json["session"]
    for name in ("none.csv", "none.xlsx"):
        assert gemento("export", plain, "-o", tmp_path / name).code == 2 and not (tmp_path / name).exists()


@pytest.mark.parametrize("recipe", ["procedure", "scan"])
def test_work_past_a_limit_is_refused_and_not_stored(gemento, server, tmp_path, monkeypatch, recipe):
    monkeypatch.setattr("tools.techniques.procedure.flow.MOST_EVENTS", 2)
    monkeypatch.setattr("tools.techniques.scan.flow.MOST_CHUNKS", 0)
    story = "Ann has 3 pens. " + "Ann buys 2 pens. " * 9 + "\n\nHow many pens has Ann?"
    (notes := tmp_path / "notes.md").write_text(story)
    refused = gemento("run", story, "--recipe", recipe, "--doc", notes)
    assert refused.code == 2 and "resume" not in refused.err and not server.requests
    assert gemento("sessions", "--json").json == []


def test_a_fill_that_gives_no_recipe_says_so_before_any_call(gemento, server, tmp_path):
    (rows := tmp_path / "in.csv").write_text("title,french\nbolt,\n")
    fill = ("fill", rows, "--into", "french", "--template", "In French:", "-o", tmp_path / "out.csv")
    refused = gemento(*fill, "--model", MODEL, "--save-recipe", tmp_path / "mine.toml")
    assert refused.code == 2 and "saved as a recipe" in refused.err and not server.requests


def test_a_start_loads_no_large_library(gemento, server):
    gemento("sessions")  # Making the database does.
    code = "import sys, gemento_tui.cli.main as m; m.invoke(sys.argv[1:]); print(*sys.modules)"
    start = [sys.executable, "-c", code, "run", "Why?", "--steps", "0", "--model", MODEL]
    loaded = subprocess.run(start, capture_output=True, text=True, check=True).stdout.split()
    assert not {"duckdb", "httpx", "numpy", "rich", "textual"} & set(loaded)


def test_export_and_import(gemento, server, tmp_path):
    server.script = ["```\n<script>x</script>\x1b[31m [/INST]"]
    key = gemento("run", QUESTION, "--recipe", "raw", "--json").json["session"]
    markdown = gemento("export", key).out
    assert "````text\n```\n<script>" in markdown and "\x1b" not in markdown + gemento("show", key).out
    gemento("export", key, "-o", tmp_path / "s.json")
    copy = gemento("import", tmp_path / "s.json", "--db", tmp_path / "other.db").out.strip()
    assert (
        gemento("show", copy, "--db", tmp_path / "other.db", "--json").json["steps"]
        == gemento("show", key, "--json").json["steps"]
    )


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["run"], "prompt or --task"),
        (["run", " "], "empty"),
        (["run", "x", "--recipe", "abd"], "Did you mean 'abc'"),
        (["run", "x", "--set", "lops=2"], "Did you mean 'loops'"),
        (["run", "x", "--tool", "calc"], "no tool named 'calc'"),
        (["run", "x", "--doc", "missing.md"], "missing.md"),
        (["run", "x", "--max-loops", "0"], "--max-loops"),
        (["run", "--task", "quick:999"], "999"),
        (["resume", "nope"], "no session 'nope'"),
    ],
)
def test_bad_input_is_refused_before_any_model_call(gemento, server, arguments, named):
    result = gemento(*arguments)
    assert (result.code, result.out, server.requests) == (2, "", [])
    assert named in result.err and len(result.err.splitlines()) <= 2


@pytest.mark.parametrize("suffix", ["", "/v1"])
@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        (CUT, "server_error"),
        (NO_DONE, "server_error"),
        (ERROR_LINE, "server_error"),
        (Status(503), "server_error"),
        (OUT_OF_MEMORY, "server_error"),
        (OVERFLOW, "context_overflow"),
    ],
)
def test_a_lasting_fault_fails_the_run_and_it_resumes(gemento, server, fault, reason, suffix):
    server.script = [fault]
    result = gemento("run", QUESTION, "--recipe", "raw", "--host", server.url + suffix, "--json")
    assert (result.code, result.json["status"], result.json["stop_reason"], result.json["answer"]) == (
        1,
        "failed",
        reason,
        None,
    )
    server.script = ["42"]
    assert gemento("resume", result.json["session"], "--context", 16384).out == "42\n"


@pytest.mark.parametrize(
    ("script", "answer"),
    [
        ([Status(503), CUT, "42"], "42"),
        ([Say("4\x852 \ud83d", counts=False)], "4\x852 \ufffd"),
        ([""], None),
        ([Say(thinking="Hm", end="length")], None),
    ],
)
def test_odd_replies_finish_the_run(gemento, server, script, answer):
    server.script = script
    result = gemento("run", QUESTION, "--recipe", "raw", "--json")
    assert (result.code, result.json["status"], result.json["answer"]) == (0, "finished", answer)


def test_a_named_host_that_is_down_is_named_and_not_replaced(gemento, server):
    dead = unused_url()
    result = gemento("run", QUESTION, "--host", dead, "--model", MODEL, "--json")
    assert (result.code, result.json["status"], server.requests) == (1, "failed", [])
    assert dead in result.err


def test_a_key_reaches_the_server_and_nothing_else(gemento, server, monkeypatch, tmp_path):
    monkeypatch.setenv("GEMENTO_API_KEY", "sk-very-secret")
    server.script = [Status(401, "bad key sk-very-secret")]
    result = gemento("run", QUESTION, "--host", f"{server.url}/v1", "--json")
    assert any("sk-very-secret" in headers.get("Authorization", "") for _, headers, _ in server.seen)
    stored = b"".join(file.read_bytes() for file in (tmp_path / "home").glob("*.db*") if file.is_file())
    assert stored and b"sk-very" not in stored + (result.out + result.err).encode()


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGHUP"])
def test_an_interrupt_pauses_the_run(gemento, server, name):
    server.script = [Say("and on ", end="endless")]
    server.delay = 0.05
    command = [sys.executable, "-m", "gemento_tui", "run", QUESTION, "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        while not server.requests and process.poll() is None:
            server.closing.wait(0.02)
        (session,) = gemento("sessions", "--json").json
        busy = gemento("resume", session["id"])
        process.send_signal(getattr(signal, name))
        out, err = process.communicate(timeout=60)
    assert busy.code == 1 and "already running" in busy.err
    assert (process.returncode, json.loads(out)["status"]) == (130, "paused") and "Traceback" not in err
    assert server.hung_up.wait(10)


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_a_background_job_that_ignores_interrupts_can_still_be_killed(server):
    server.script, server.delay = [Say("and on ", end="endless")], 0.05
    command = ["sh", "-c", 'trap "" INT; exec "$0" -m gemento_tui run Hello --quiet', sys.executable]
    with subprocess.Popen(command) as process:
        while not server.requests and process.poll() is None:
            server.closing.wait(0.02)
        process.terminate()
        assert process.wait(timeout=60) == -signal.SIGTERM


def test_an_answer_from_part_of_a_document_says_so_beside_the_answer(gemento, server, tmp_path):
    (tmp_path / "mill.txt").write_text("The mill packs bolts. " + "Rain fell all day. " * 4)
    command = ("run", QUESTION, "--recipe", "rag", "--doc", tmp_path / "mill.txt", "--quiet")
    result = gemento(*command)
    assert "22% of the documents' text was read (22 of 98 characters)." in result.err
    assert "was read" not in result.out
    assert gemento(*command, "--json").json["coverage"] == {"read": 22, "total": 98}
