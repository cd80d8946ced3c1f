import pytest

from core.store.sessions import Sessions
from gemento_tui.experiments import findings
from gemento_tui.experiments.files import builtin_experiments
from tests.docs import generate
from tests.support.model_server import MODEL, ModelServer, prompt_of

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
    assert bool(beside) == bool(experiment.source)
    assert beside <= {None, *(condition.name for condition in results.conditions)}


def test_a_flow_is_not_expected_to_take_no_time(gemento, tmp_path):
    (tmp_path / "mine.toml").write_text('tasks = "quick"\nconditions = [{recipe = "adaptive"}]')
    assert "roughly 30 s" in gemento("experiment", tmp_path / "mine.toml", "--limit", 1)[2]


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


def models_asked(server):
    return {body["model"] for body in server.requests}


def test_two_models_on_two_hosts_both_ways_round(gemento, server):
    with ModelServer(server.script, models=("tiny",)) as other:
        words = ("--small-model", "tiny", "--small-host", other.url, "--both-ways")
        code, report, _ = gemento("experiment", "size-vs-harness", *SMALL, *words)
    assert (code, models_asked(server), models_asked(other)) == (0, {MODEL}, {"tiny"})
    compared = [(one["yours"][0]["model"], one["yours"][0]["baseline_model"]) for one in report["claims"]]
    assert compared == [("tiny", MODEL), (MODEL, "tiny")]


def test_a_judge_goes_to_its_own_models_host(gemento, server):
    with ModelServer(server.script, models=("tiny",)) as other:
        words = ("--small-model", "tiny", "--small-host", other.url)
        code = gemento("experiment", "strong-judge", *SMALL, *words)[0]
    assert (code, models_asked(server), models_asked(other)) == (0, {MODEL}, {"tiny"})


def test_shared_trials_are_reused_and_outlive_their_first_batch(gemento, server, store):
    first = gemento("experiment", "reducer", *SMALL)[1]
    server.requests.clear()
    _, second, progress = gemento("experiment", "extractor", *SMALL)
    assert "1 more are reused" in progress
    assert len(server.requests) == second["conditions"][1]["calls"]
    assert second["conditions"][0] == first["conditions"][0]
    gemento("batch", "--delete", first["batch"])
    shown = gemento("show", store.trials(second["batch"])[0].session)[1]
    assert (shown["status"], shown["steps"][0]["role"]) == ("finished", "proposer")


@pytest.mark.parametrize(
    "change",
    [("--fresh",), ("--seed", 1), ("--draw", 1), ("--set", "top_k=9"), ("--model", "scripted:7b"), ()],
)
def test_nothing_is_reused_once_anything_differs(gemento, server, change):
    gemento("experiment", "harness-levels", *SMALL)
    if not change:
        server.routes["/api/tags"] = {"models": [{"name": MODEL, "model": MODEL, "digest": "new weights"}]}
    assert "reused" not in gemento("experiment", "harness-levels", *SMALL, *change)[2]


def test_an_unknown_model_is_reused_on_the_users_word_and_an_older_lab_never(gemento, server, store):
    again = ("experiment", "harness-levels", *SMALL, "--host", f"{server.url}/v1")
    gemento(*again)
    assert "reused" not in gemento(*again)[2]
    assert "3 more are reused" in gemento(*again, "--reuse")[2]
    store.db.execute("UPDATE batches SET plan = json_remove(plan, '$.version')")
    assert "reused" not in gemento(*again, "--reuse")[2]


def test_a_claim_must_name_conditions(gemento, tmp_path):
    claim = 'claims = [{text = "Tags help", better = "shel", than = "raw"}]'
    path = tmp_path / "mine.toml"
    path.write_text(f'tasks = "quick"\nconditions = [{{recipe = "raw"}}, {{recipe = "shell"}}]\n{claim}')
    code, refusal, _ = gemento("experiment", path)
    assert (code, refusal["hint"]) == (2, "Did you mean 'shell'?")


def test_stored_scores_are_shown_beside_the_users_and_can_be_recomputed(
    gemento, server, store, tmp_path, monkeypatch
):
    monkeypatch.setattr(findings, "SCORES", tmp_path / "scores")
    server.script = lambda body: {
        "analysis": "So.",
        "correct": "You wrote" in prompt_of(body),
        "wrong": ["a1"] * ("Critic" in prompt_of(body)),
    }
    report = gemento("experiment", "planted-errors", "--split", "dev", "--limit", 4)[1]
    (claim,) = report["claims"]
    assert (claim["ours"], claim["yours"][0]["baseline_mean"]) == ([], 0.5)
    assert generate.store_scores(store.results(report["batch"])) == 4
    (shown,) = gemento("experiment", "planted-errors", "--show")[1]
    assert shown["ours"] == shown["yours"] == claim["yours"]
    again = gemento("report", tmp_path / "scores" / "planted-errors.csv", "--baseline", claim["than"])[1]
    assert again["comparisons"][0]["ci"] == claim["yours"][0]["ci"]
    row = generate.with_tables("<!-- claims -->\n<!-- /claims -->").splitlines()[3]
    assert row.endswith("sound lists passed 0.00 against 1.00 | `inconclusive` |")


def test_every_study_has_a_claim():
    assert all(one.claims for one in builtin_experiments().values() if one.source)
