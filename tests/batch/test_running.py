import json
import signal
import subprocess
import sys
import threading
from itertools import groupby
from pathlib import Path

import pytest

from core.store.sessions import Sessions
from tests.batch.conftest import adder
from tests.support.model_server import (
    MODEL,
    OVERFLOW,
    STALL,
    ModelServer,
    Status,
    listing,
    prompt_of,
    unused_url,
)

PAIR = ("--recipe", "raw", "--recipe", "abc")


def test_a_terminal_gets_bars_in_place_of_a_line_for_each_trial(gemento, sums, monkeypatch):
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    code, _, progress = gemento("batch", sums(2), *PAIR)
    assert code == 0 and "mean 1.00" in progress and "4/4" in progress and "task 1" not in progress


def test_a_batch_runs_every_trial_and_conditions_share_seeds(gemento, sums, store):
    code, report, progress = gemento("batch", sums(), *PAIR, "--repeats", 2, "--seed", 5, "--jobs", 3)
    assert code == 0
    assert [(c["recipe"], c["trials"], c["mean"], c["calls"]) for c in report["conditions"]] == [
        ("raw", 6, 1, 1),
        ("abc", 6, 1, 3),
    ]
    assert progress.startswith(f"Batch {report['batch']}")
    seeds = {(t.repeat, Sessions(store.db).find(t.session).seed) for t in store.trials(report["batch"])}
    assert seeds == {(0, 5), (1, 6)}


def test_pairs_stay_whole_and_models_are_seldom_swapped(gemento, sums, store, server):
    models = ("--model", MODEL, "--model", "scripted:7b")
    _, report, _ = gemento("batch", sums(16), "--recipe", "raw", "--recipe", "shell", *models)
    assert len(list(groupby(body["model"] for body in server.requests))) == 3
    tasks = [trial.task for trial in store.trials(report["batch"])]
    assert tasks[::2] == tasks[1::2]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ((), "needs a recipe"),
        (("--recipe", "raw", "--recipe", "raw"), "twice"),
        (("--recipe", "raw", "--recipe", "abcd"), "no recipe named"),
        (("--recipe", "vote:match=abc"), "does not run freely"),
        ((*PAIR, "--baseline", "rag"), "not in this batch"),
        ((*PAIR, "--set", "lops=2"), "no setting"),
        ((*PAIR, "--tool", "abacus"), "no tool named"),
        ((*PAIR, "--repeats", 10**9), "a batch holds"),
        ((*PAIR, "--draw", 1), "for built-in sets"),
        (("--resume", "abc"), "for a new batch"),
    ],
)
def test_bad_input_is_refused_before_any_call(gemento, sums, store, server, flags, words):
    code, refusal, _ = gemento("batch", sums(), *flags)
    assert (code, server.requests, store.listing()) == (2, [], [])
    assert words in refusal["error"]


def test_a_missing_model_is_refused_before_any_call(gemento, sums, server):
    code, refusal, _ = gemento("batch", sums(), *PAIR, "--model", MODEL, "--model", "typo")
    assert (code, server.requests) == (1, [])
    assert "typo" in refusal["error"]


def test_a_matched_recipe_spends_what_its_partner_did(gemento, sums, store):
    _, report, _ = gemento("batch", sums(2), "--recipe", "vote:match=abc", "--recipe", "abc", "--jobs", 4)
    trials = {(trial.task, trial.condition): trial for trial in store.trials(report["batch"])}
    for task in "12":
        vote, abc = trials[task, 0], trials[task, 1]
        assert vote.calls > 5
        assert abc.tokens <= vote.tokens < abc.tokens + vote.tokens / vote.calls


def test_errors_stand_apart_and_only_they_are_run_again(gemento, sums, server):
    server.script = lambda body: Status(500) if "2 plus" in prompt_of(body) else adder(body)
    code, report, _ = gemento("batch", sums(4), *PAIR)
    assert code == 1
    assert [(c["errors"], c["mean"]) for c in report["conditions"]] == [(1, 1), (1, 1)]
    server.script, server.requests = adder, []
    code, report, _ = gemento("batch", "--retry-errors", report["batch"])
    assert (code, len(server.requests)) == (0, 4)


def test_an_overflow_scores_nothing(gemento, sums, server, store):
    server.script = [OVERFLOW]
    code, report, _ = gemento("batch", sums(4), "--recipe", "raw")
    assert code == 0
    assert {(t.score, t.failure) for t in store.trials(report["batch"])} == {(0, "context overflow")}


def test_a_dead_host_is_tried_once_and_the_batch_resumes_elsewhere(gemento, sums, store, server):
    code, report, _ = gemento("batch", sums(10), *PAIR, "--host", unused_url())
    assert (code, [c["errors"] for c in report["conditions"]]) == (1, [10, 10])
    assert sum(trial.session is not None for trial in store.trials(report["batch"])) == 1
    code, report, _ = gemento("batch", "--resume", report["batch"], "--host", server.url)
    assert (code, [c["mean"] for c in report["conditions"]]) == (0, [1, 1])


def test_a_host_that_only_fails_is_given_up(gemento, sums, server):
    server.script = [Status(500)]
    code, _, _ = gemento("batch", sums(20), "--recipe", "raw")
    assert (code, len(server.requests)) == (1, 6)


def test_a_trial_moves_at_its_step_when_its_host_dies(gemento, sums, store, server):
    def dies(body):
        if len(frail.requests) < 2:
            return adder(body)
        frail.closing.set()
        return STALL

    with ModelServer(dies) as frail:
        code, report, _ = gemento(
            "batch", sums(4), "--recipe", "abc", "--host", frail.url, "--host", server.url
        )
    assert (code, report["conditions"][0]["mean"], len(server.requests)) == (0, 1, 11)
    sessions = Sessions(store.db)
    first = sessions.find(store.trials(report["batch"])[0].session)
    steps = sessions.steps(first.id, sessions.setup(first))
    assert [step.calls[0].host for step in steps] == [frail.url, server.url, server.url]


@pytest.mark.parametrize(("stop", "exit_code"), [(signal.SIGKILL, -9), (signal.SIGINT, 130)])
def test_a_stopped_batch_resumes_with_no_trial_lost_or_doubled(gemento, sums, store, server, stop, exit_code):
    midway = threading.Event()

    def hangs(body):
        if len(server.requests) == 6:
            midway.set()
            return STALL
        return adder(body)

    server.script, tasks = hangs, sums()
    program = [sys.executable, "-c", "from gemento_tui.cli.main import main; main()"]
    with subprocess.Popen([*program, "batch", tasks, *PAIR], stderr=subprocess.PIPE, text=True) as process:
        try:
            assert midway.wait(60)
            key = store.listing()[0].id
            assert "already running" in gemento("batch", "--resume", key)[1]["error"]
        finally:
            process.send_signal(stop)
        assert process.wait(60) == exit_code
        assert stop == signal.SIGKILL or f"gemento batch --resume {key}" in process.stderr.read()
    Path(tasks).unlink()
    code, report, _ = gemento("batch", "--resume", key)
    assert (code, [(c["trials"], c["mean"]) for c in report["conditions"]]) == (0, [(3, 1), (3, 1)])
    assert (len(Sessions(store.db).search()), len(server.requests)) == (6, 13)


def test_rescoring_takes_mended_answers_and_calls_no_model(gemento, sums, server):
    tasks = Path(sums(2))
    right = tasks.read_text()
    tasks.write_text(right.replace("102", "7"))
    _, report, _ = gemento("batch", tasks, "--recipe", "raw")
    key = report["batch"]
    assert gemento("batch", "--rescore", key)[1]["conditions"][0]["mean"] == 0.5
    tasks.write_text(right.replace("What", "How much"))
    assert gemento("batch", tasks, "--rescore", key)[0] == 2
    tasks.write_text(right)
    assert gemento("batch", tasks, "--rescore", key)[1]["conditions"][0]["mean"] == 1
    assert len(server.requests) == 2


def test_documents_last_as_long_as_their_batch_and_forks_longer(gemento, store, tmp_path, server):
    (tmp_path / "notes.txt").write_text("The code is 42.")
    tasks = tmp_path / "tasks.jsonl"
    tasks.write_text(json.dumps({"prompt": "What is 1 plus 1?", "answer": 2, "documents": ["notes.txt"]}))
    server.script = [Status(500)]
    first = gemento("batch", tasks, "--recipe", "raw")[1]["batch"]
    server.script = adder
    second = gemento("batch", tasks, "--recipe", "raw")[1]["batch"]
    store.db.execute("DELETE FROM session_documents WHERE session = ?", (store.trials(first)[0].session,))
    fork = gemento("fork", store.trials(second)[0].session, "--at", 1, "--steps", 0)[1]["session"]
    assert gemento("batch", "--delete", second)[0] == 0
    assert len(gemento("show", fork)[1]["steps"]) == 1
    Sessions(store.db).delete(fork)
    assert len(store.task(first, "1")[0].documents) == 1
    gemento("batch", "--delete", first)
    assert gemento("batch", "--list")[1] == store.db.rows("SELECT * FROM documents") == []


def test_many_jobs_on_a_server_that_takes_one_at_a_time_cost_no_score(gemento, sums):
    with ModelServer(adder, slots=1, delay=0.07) as serial:
        flags = ("--host", serial.url, "--jobs", 8, "--set", "call_seconds=1")
        code, report, _ = gemento("batch", sums(8), "--recipe", "raw", *flags)
    assert (code, report["conditions"][0]["errors"], report["conditions"][0]["mean"]) == (0, 0, 1)


def test_a_batch_resumes_with_the_jobs_that_it_had(gemento, sums, server):
    server.script = [Status(400)]
    _, report, _ = gemento("batch", sums(3), "--recipe", "raw", "--jobs", 3)
    all_here = threading.Barrier(3, timeout=5)
    server.script = lambda body: (all_here.wait(), adder(body))[1]
    code, report, _ = gemento("batch", "--resume", report["batch"])
    assert (code, report["conditions"][0]["mean"]) == (0, 1)


def test_a_server_that_refuses_tools_costs_no_trial(gemento, sums):
    def script(body):
        if "tools" in body:
            return Status(400, '"auto" tool choice requires --enable-auto-tool-choice')
        return {"tool": "none"} if "response_format" in body else "101"

    with ModelServer(script, routes=listing(owned_by="vllm")) as vllm:
        flags = ("--recipe", "raw", "--tool", "calculator", "--host", f"{vllm.url}/v1")
        code, report, _ = gemento("batch", sums(1), *flags)
    assert (code, report["conditions"][0]["mean"], "tools" in vllm.requests[0]) == (0, 1, True)
