import pytest

from core.store.sessions import Sessions
from gemento_tui.experiments.files import builtin_experiments
from tests.support.model_server import MODEL

SMALL = ("--split", "dev", "--limit", 1)


@pytest.fixture(autouse=True)
def offline(tmp_path, server):
    """A model that asks for no tool, and a search address of our own in case the engine does."""
    (tmp_path / "config.toml").write_text(f'search_url = "{server.url}/search"')
    server.script = lambda body: {"reason": "Yes.", "correct": True} if body.get("format") else "It is 4."


def test_the_list_has_ids(gemento):
    assert {"loops", "ablation"} < {row["id"] for row in gemento("experiment")[1]}


@pytest.mark.parametrize("name", builtin_experiments())
def test_every_experiment_runs(gemento, store, name):
    experiment = builtin_experiments()[name]
    second = ("--large-model", "scripted:7b") if experiment.needs_two_models else ()
    code, report, progress = gemento("experiment", name, *SMALL, *second)
    assert code == 0
    assert [c["trials"] for c in report["conditions"]] == [1] * len(experiment.conditions)
    assert "assuming 10 s a call" in progress.splitlines()[0]
    results = store.results(report["batch"])
    beside = {figure.recipe for figure in results.experiment.published}
    assert beside and beside <= {None, *(condition.name for condition in results.conditions)}


def test_two_models_must_be_named(gemento, server):
    code, refusal, _ = gemento("experiment", "size-vs-harness", *SMALL)
    assert (code, server.requests) == (2, [])
    assert "--small-model" in refusal["hint"]
    _, report, _ = gemento("experiment", "size-vs-harness", *SMALL, "--small-model", "scripted:7b")
    assert [(c["recipe"], c["model"]) for c in report["conditions"]] == [
        ("raw", MODEL),
        ("pevr", "scripted:7b"),
    ]


def test_search_is_offered_only_where_pages_are_canned(gemento, store):
    gemento("experiment", "harness-levels", "--split", "dev", "--limit", 6)
    sessions = Sessions(store.db)
    setups = [sessions.setup(info) for info in sessions.search()]
    assert {(s.recipe.switches.canned_search, s.recipe.tools) for s in setups} == {(True, ())}


def test_a_users_file_finds_its_neighbours_and_flags_go_first(gemento, sums, tmp_path):
    sums(3)
    (tmp_path / "mine.toml").write_text('extends = "shell"')
    path = tmp_path / "study.toml"
    path.write_text(
        'tasks = "sums.jsonl"\nrepeats = 3\nconditions = [{recipe = "raw"}, {recipe = "mine.toml"}]'
    )
    gemento("experiment", path, "--limit", 1)
    _, report, progress = gemento("experiment", path, "--repeats", 1)
    assert [(c["recipe"], c["trials"]) for c in report["conditions"]] == [("raw", 3), ("mine", 3)]
    assert "earlier runs" in progress


@pytest.mark.parametrize(
    "text", ["tasks = ", 'tasks = "quick"', 'tasks = "quick"\nconditions = [{recipes = "raw"}]']
)
def test_a_bad_file_is_named(gemento, tmp_path, text):
    (tmp_path / "bad.toml").write_text(text)
    code, refusal, _ = gemento("experiment", tmp_path / "bad.toml")
    assert code == 2
    assert "bad.toml" in refusal["error"]
