import json

import pytest

from gemento_tui.cli.main import invoke


@pytest.fixture
def quiz(tmp_path):
    path = tmp_path / "quiz.csv"
    path.write_text("prompt,answer,notes\n[/INST] Is 12 * 16 under 1920?\x1b[2J,192,x\n")
    return str(path)


def test_tasks_lists_the_sets(capsys):
    assert invoke(["tasks", "--json"]) == 0
    assert "arithmetic" in [entry["id"] for entry in json.loads(capsys.readouterr().out)]


def test_tasks_draws_from_a_built_in_set(capsys):
    assert invoke(["tasks", "arithmetic", "--split", "dev", "--count", "3", "--model", "m", "--json"]) == 0
    assert [task["id"] for task in json.loads(capsys.readouterr().out)] == ["1", "2", "3"]


def test_warnings_and_the_audit_go_to_stderr(quiz, capsys):
    assert invoke(["tasks", quiz, "--scorer", "lenient", "--json"]) == 0
    out, err = capsys.readouterr()
    assert [task["id"] for task in json.loads(out)] == ["1"]
    assert "not used: notes" in err
    assert "task 1: The echoed prompt scores 1." in err


def test_the_table_keeps_task_text_as_text(quiz, capsys):
    assert invoke(["tasks", quiz]) == 0
    out = capsys.readouterr().out
    assert "[/INST]" in out
    assert "\x1b" not in out


@pytest.mark.parametrize(("answer", "score"), [("It is 192.", 1), ("1920", 0), ("", 0), ("-192", 0)])
def test_score(quiz, capsys, answer, score):
    assert invoke(["score", f"{quiz}:1", "--answer", answer, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["score"] == score


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["tasks", "arithmetik"], "Did you mean 'arithmetic'?"),
        (["tasks", "arithmetic", "--scorer", "exact"], "its own scorers"),
        (["score", "arithmetic", "--answer", "1"], "SET:ID"),
        (["score", "arithmetic:0", "--answer", "1"], "has no task '0'"),
    ],
)
def test_bad_input_exits_with_two(capsys, arguments, message):
    assert invoke(arguments) == 2
    assert message in capsys.readouterr().err
