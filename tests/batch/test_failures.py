"""From a failed batch to a verdict on a mended recipe, on the command line."""

import json

import pytest

from gemento_tui.cli.main import invoke
from tests.support.mails import LABELS, sorter, write_mails

TOLD = "told=Choose from billing, delivery and account."


@pytest.fixture
def report(gemento, server, tmp_path):
    server.script = sorter
    return gemento("batch", write_mails(tmp_path), "--recipe", "raw", "--set", "temperature=0.5")[1]


@pytest.fixture
def printed(capsys):
    def run(*words):
        code = invoke(list(map(str, words)))
        out, err = capsys.readouterr()
        return code, " ".join((out + err).split())

    return run


def test_failures_say_what_was_expected_and_given(report):
    first = report["failures"][0]
    assert [first[key] for key in ("task", "expected", "got", "invented", "mode", "step", "stage")] == [
        *("1", "delivery", "payments", True, "wrong answer", 1, "model")
    ]
    confusion = report["conditions"][0]["confusion"]
    assert confusion["invented"] == ["payments", "shipping issue", "shipping [/b]"]
    assert confusion["counts"] == {
        "account": {"shipping issue": 1, "delivery": 1, "(no answer)": 1, "account": 1},
        "billing": {"billing": 3, "shipping [/b]": 1},
        "delivery": {"payments": 3, "billing": 1},
    }


@pytest.mark.parametrize(
    ("only", "tasks"),
    [
        ("is:invented", "1 2 7 9 10"),
        ("got:ship -expected=billing", "2"),
        ("got=PAYMENTS", "1 7 10"),
        ('mode="no answer"', "8"),
        ('"mail 1"', "1 10"),
        ("is:passed expected=billing", "3 6 12"),
        ("is:harmed", ""),
    ],
)
def test_filters(gemento, report, only, tasks):
    found = gemento("report", report["batch"], "--only", only)[1]
    assert [row["task"] for row in found["failures"]] == tasks.split()
    assert found["conditions"] == report["conditions"]


def test_the_terminal_and_the_page_show_the_same(report, printed, tmp_path):
    _, text = printed("report", report["batch"], "--group", "mistake", "--html", tmp_path / "r.html")
    assert "delivery → payments 3" in text
    assert "payments ✱ · · 3" in text
    assert "1 delivery payments ✱ wrong answer 1 model" in text
    page = (tmp_path / "r.html").read_text()
    assert all(part in page for part in ("<h2>Labels under raw", "<h2>Failures", "<td>shipping issue ✱"))


def test_a_rerun_gives_no_verdict_until_the_rest_has_run(gemento, report, server, printed):
    key = report["batch"]
    code, tried, _ = gemento("batch", "--rerun", key, "--wording", TOLD)
    (comparison,) = tried["comparisons"]
    assert (code, len(server.requests), comparison["recipe"]) == (0, 12 + 8, "raw/told")
    assert [comparison[name] for name in ("picked", "wins", "p", "verdict")] == [
        True,
        8,
        None,
        "inconclusive",
    ]
    assert "NO VERDICT raw/told beat raw on 8 of 8 picked tasks" in printed("report", key)[1]

    assert "0 trials to run, 8 reused" in gemento("batch", "--rerun", key, "--wording", TOLD)[2]
    _, whole, said = gemento("batch", "--rest", key)
    (comparison,) = whole["comparisons"]
    assert ("4 trials to run, 8 reused" in said, len(server.requests)) == (True, 24)
    assert [comparison[name] for name in ("picked", "harmed", "verdict")] == [False, ["3"], "supported"]
    assert "harmed 3 billing billing account" in printed("report", key)[1]
    assert "--wording" in whole["run"]["command"]


def test_a_file_that_was_edited_again_is_another_condition(gemento, report, server, tmp_path):
    path = tmp_path / "mine.toml"
    for labels in (LABELS[:2], LABELS):
        path.write_text(f'extends = "raw"\nanswer.labels = {json.dumps(labels)}')
        found = gemento("batch", "--rerun", report["batch"], "--recipe", path, "--only", "task=1")[1]
    assert [(one["recipe"], one["trials"]) for one in found["conditions"]] == [
        *(("raw", 12), ("mine", 1), ("mine#2", 1))
    ]
    assert server.requests[-1]["options"]["temperature"] == 0.5


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["report", "KEY", "--only", "gott:x"], "Did you mean 'got'?"),
        (["report", "KEY", "--only", "is:odd"], "cannot be 'odd'"),
        (["report", "KEY", "--group", "colour"], "cannot be grouped by"),
        (["batch", "--rerun", "KEY"], "needs something new"),
        (["batch", "--rerun", "KEY", "--recipe", "shell", "--only", "task=99"], "matches 'task=99'"),
        (["batch", "--rerun", "KEY", "--recipe", "shell", "--limit", "2"], "--limit is for a new batch"),
        (["batch", "--rerun", "KEY", "--wording", "Be brief."], "has no name"),
        (["batch", "--rerun", "KEY", "--recipe", "abc", "--wording", "a=b"], "proposer, critic"),
        (["batch", "--rerun", "KEY", "--wording", "a={{ nope }}"], "no variable named 'nope'"),
        (["batch", "--rest", "KEY"], "no rest to run"),
        (["batch", "--resume", "KEY", "--only", "x"], "--only is for --rerun"),
    ],
)
def test_bad_input_changes_nothing(report, printed, store, words, cause):
    code, text = printed(*(report["batch"] if word == "KEY" else word for word in words))
    assert (code, cause in text) == (2, True), text
    assert store.find(report["batch"]).trials == 12


def test_wordings_are_conditions_with_names(gemento, server, tmp_path):
    server.script = sorter
    found = gemento("batch", write_mails(tmp_path, 2), "--recipe", "raw", "--wording", f"model.{TOLD}")[1]
    assert [(one["recipe"], one["mean"]) for one in found["conditions"]] == [("raw", 0), ("raw/told", 1)]


def test_an_invented_label_is_read_out_of_its_explanation(gemento, server, tmp_path):
    server.script = [
        "Refunds\n\nThey are the ones who would pay the money back.",
        'Somebody waits for it, so the answer is "the waiting" team.',
        "Let me see:\nnothing in this mail says who should have it.",
    ]
    found = gemento("batch", write_mails(tmp_path, 6), "--recipe", "raw")[1]
    assert [row["got"] for row in found["failures"][:3]] == ["refunds", "the waiting team", "(no label)"]


def test_accuracy_by_field(gemento, server, tmp_path):
    server.script = ['{"name": "Ada", "year": 1815}', '{"name": "Ada", "year": 1}', "No idea."]
    rows = ({"prompt": f"Read note {n}.", "answer": {"name": "Ada", "year": 1815}} for n in range(3))
    (tmp_path / "notes.jsonl").write_text("\n".join(map(json.dumps, rows)))
    found = gemento("batch", tmp_path / "notes.jsonl", "--recipe", "raw")[1]
    (raw,) = found["conditions"]
    assert {name: rate["count"] for name, rate in raw["fields"].items()} == {"name": 2, "year": 1}
    assert [row["wrong_fields"] for row in found["failures"]] == [["year"], ["name", "year"]]
    assert raw["confusion"] is None


def test_a_batch_at_work_is_listed_as_running(gemento, report, store):
    key = report["batch"]
    store.db.execute("UPDATE trials SET state = 'pending', score = NULL")
    with store.claim(key):
        assert gemento("batch", "--list")[1][0]["status"] == "running"
    assert gemento("batch", "--list")[1][0]["status"] == "paused"
