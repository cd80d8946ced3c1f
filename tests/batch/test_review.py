"""Deciding unclear replies, and scoring old batches again."""

import io
import json
from pathlib import Path

from tests.support.model_server import MODEL


def counts(report):
    (raw,) = report["conditions"]
    return raw["mean"], raw["unclear"], raw["decided"]


def test_the_user_and_a_judge_decide_and_rescoring_keeps_it(gemento, server, sums, monkeypatch):
    server.script = lambda body: {"reason": "So.", "verdict": "right"} if body.get("format") else "101 or 102"
    path = sums(4)
    _, report, _ = gemento("batch", path, "--recipe", "raw")
    batch = report["batch"]
    assert counts(report) == (0, 4, {})

    monkeypatch.setattr("sys.stdin", io.StringIO("y\nwhat\nn\ns\n"))
    _, report, shown = gemento("review", batch)
    assert counts(report) == (0.25, 2, {"user": 2})
    assert "What is 1 plus 100?" in shown and "101 or 102" in shown

    decided = (0.75, 0, {"user": 2, f"model {MODEL}": 2})
    assert counts(gemento("review", batch, "--judge", MODEL)[1]) == decided
    assert counts(gemento("batch", "--rescore", batch)[1]) == decided

    Path(path).write_text(Path(path).read_text().replace("101", "7"))
    report = gemento("batch", path, "--rescore", batch)[1]
    assert counts(report) == (0.5, 1, {"user": 1, f"model {MODEL}": 2})


def test_old_golds_are_inferred_again_or_read_from_an_unchanged_file(gemento, server, store, tmp_path):
    # The answer in the file, the gold that was stored for it, and the model's reply.
    tasks = {
        "Expand it.": ("2x + 6", {"kind": "text", "value": "2x + 6"}, "6+2x"),
        "Which day?": ("2020-07-14", {"kind": "text", "value": "2020-07-14"}, "14 July 2020"),
        "How hot?": ("100 °C", {"kind": "number", "value": "100"}, "212 °F"),
        "How many?": ("15", {"kind": "number", "value": "1.5"}, "1.5"),
    }
    path = tmp_path / "old.json"
    path.write_text(json.dumps([{"prompt": prompt, "answer": one[0]} for prompt, one in tasks.items()]))
    server.script = lambda body: next(one[2] for prompt, one in tasks.items() if prompt in json.dumps(body))
    batch = gemento("batch", path, "--recipe", "raw")[1]["batch"]

    def rescored():
        for number, (_, gold, _) in enumerate(tasks.values(), start=1):
            store.replace_gold(batch, str(number), {"id": str(number), "gold": gold})
        gemento("batch", "--rescore", batch)
        return [trial.score for trial in store.trials(batch)]

    assert rescored() == [1, 1, 1, 1]
    path.unlink()
    assert rescored() == [1, 1, 0, 1]


def test_the_model_reads_what_rules_cannot_and_the_report_says_so(gemento, server, sums, tmp_path):
    server.script = lambda body: {"answer": "101"} if body.get("format") else "I end up with 101."
    _, report, _ = gemento("batch", sums(2), "--recipe", "raw")
    assert counts(report) == (0.5, 0, {f"read by {MODEL}": 2})
    assert (report["conditions"][0]["read_by_model"], report["conditions"][0]["calls"]) == (2, 1)
    assert "could not read 2 answers" in report["warnings"][0]
    assert "102" not in json.dumps([body["messages"] for body in server.requests])

    gemento("report", report["batch"], "--only", "expected=102", "--csv", tmp_path / "some.csv")
    assert [line[:5] for line in (tmp_path / "some.csv").read_text("utf-8").splitlines()[1:]] == ["2,raw"]


def test_cost_leaves_out_what_the_server_had_cached(gemento, server, sums, store):
    batch = gemento("batch", sums(1), "--recipe", "raw")[1]["batch"]
    assert gemento("report", batch)[1]["conditions"][0]["computed"] is None
    store.db.execute("UPDATE calls SET reply = json_set(reply, '$.cached_tokens', 2)")
    (raw,) = gemento("report", batch)[1]["conditions"]
    assert raw["computed"] == raw["tokens"] - 2
