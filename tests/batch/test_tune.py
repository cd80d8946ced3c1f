from pathlib import Path

import pytest

from core.batch.race import round_sizes
from core.memory.tattoo import Assertion
from core.protocols.task import Task
from core.text.document import Document
from gemento_tui.tuning.candidates import candidates_for
from tests.batch.conftest import adder
from tests.support.model_server import STALL, Status, prompt_of
from tests.support.recipes import load_recipe

FIELD = [word for name in ("shell", "loop:loops=1", "vote:samples=2", "rag") for word in ("--recipe", name)]


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def only_in_tags(body):
    return adder(body) if "[TASK START]" in prompt_of(body) else "The answer is 0."


def test_the_winner_is_confirmed_on_untouched_tasks_and_written(gemento, sums, server, store):
    server.script = only_in_tags
    code, found, _ = gemento("tune", sums(20), *FIELD)
    assert (code, found["winner"], found["beats_raw"]) == (0, "shell", True)
    assert sorted(row["tasks"] for row in found["race"]) == [5, 5, 10, 10, 10]
    raced, confirmed = (
        {trial.task for trial in store.trials(key)}
        for key in (found["batch"], found["confirmation"]["batch"])
    )
    assert (len(raced), len(confirmed), raced & confirmed) == (10, 10, set())
    assert load_recipe(found["file"]).stages == load_recipe("shell").stages


def test_it_says_so_when_nothing_beats_raw(gemento, sums):
    _, found, _ = gemento("tune", sums(4))
    assert (found["winner"], found["beats_raw"]) == ("raw", False)
    assert found["conclusion"].startswith("Nothing beats raw")


def test_a_race_resumes_as_a_batch_and_keeps_an_edited_file(gemento, sums, server, store):
    server.script = lambda body: only_in_tags(body) if len(server.requests) < 9 else Status(500)
    assert gemento("tune", sums(12), *FIELD)[0] == 1
    key, server.script = store.listing()[0].id, only_in_tags
    code, found, _ = gemento("batch", "--resume", key)
    assert (code, found["winner"], store.find(key).status) == (0, "shell", "finished")
    Path(found["file"]).write_text("# mine")
    assert gemento("tune", "--resume", key)[0] == 2
    assert Path(found["file"]).read_text() == "# mine"


def test_the_budget_ends_a_race_that_more_minutes_can_finish(gemento, sums, server, store):
    server.script = [STALL]
    code, refusal, _ = gemento("tune", sums(4), "--recipe", "shell", "--minutes", 0.01)
    assert code == 1
    assert "too few" in refusal["error"]
    server.script = only_in_tags
    assert gemento("tune", "--resume", store.listing()[0].id, "--minutes", 5)[1]["winner"] == "shell"


@pytest.mark.parametrize(
    "flags",
    [
        ("--limit", 3),
        ("--minutes", 0),
        ("--minutes", "nan"),
        ("--recipe", "raw", "--learn", "nothing"),
        ("--out", "no/x.toml"),
        ("--resume", "x"),
        ("--teacher", "scripted:7b", "--learn", "examples"),
    ],
)
def test_bad_input_is_refused_before_any_call(gemento, sums, server, flags):
    assert (gemento("tune", sums(4), *flags)[0], server.requests) == (2, [])


def test_rounds_double_up_to_every_task():
    assert (round_sizes(8, 40), round_sizes(1, 2)) == ([10, 20, 40], [2])


def test_the_usual_candidates_fit_the_tasks_and_load():
    plain = Task(prompt="?")
    long = plain.replace(documents=(Document(name="a", text="word " * 2000),))
    ruled = Task.model_validate({"prompt": "?", "constraints": [{"kind": "words", "max": 2}]})
    claims = plain.replace(assertions=(Assertion(id="a1", text="It is so."),))
    assert "rag" in candidates_for([long])
    assert "rag" not in candidates_for([plain])
    names = candidates_for([plain, long, ruled, claims])
    assert len({load_recipe(name).name for name in names}) == len(names)
