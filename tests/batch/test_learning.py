import json
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from core.batch.proposals import Proposal, lessons_and_checks, outcome_of
from gemento_tui.tuning.recipe_file import recipe_file
from tests.support.model_server import MODEL, STALL, ModelServer, Say, Status, prompt_of
from tests.support.recipes import REGISTRY, load_recipe

TEACHER = "scripted:7b"
RULE = "Write each code backwards."
TUNE = ("tune", "codes.jsonl", "--recipe", "raw", "--teacher", TEACHER)


def code(number):
    return f"k{number:02}q"


@pytest.fixture(autouse=True)
def codes(tmp_path, monkeypatch):
    """Each gold answer is its task's code backwards, so it occurs in no task."""
    monkeypatch.chdir(tmp_path)
    rows = [
        {"prompt": f"File this under the house's own code: {code(n)}", "answer": code(n)[::-1]}
        for n in range(1, 25)
    ]
    Path("codes.jsonl").write_text("\n".join(map(json.dumps, rows)))


def school(lesson=RULE):
    """A teacher that says `lesson`, and a pupil that is right only when told the rule."""

    def script(body):
        if body["model"] == TEACHER:
            return lesson
        asked = body["messages"][-1]["content"].split()[-1]
        return asked[::-1] if RULE in prompt_of(body) else asked

    return script


def test_instructions_are_learned_confirmed_and_saved_as_a_difference(gemento, server):
    server.script = school()
    status, found, _ = gemento(*TUNE)
    assert (status, found["winner"], found["beats_raw"]) == (0, "learned-1", True)
    assert found["confirmation"]["comparisons"][0]["tasks"] == 12
    assert tomllib.loads(Path(found["file"]).read_text()) == {"extends": "raw", "system": RULE}
    assert f'+system = "{RULE}"' in found["diff"].splitlines()


def test_gold_reaches_only_the_teacher_and_only_from_lesson_tasks(gemento, server, store):
    server.script = school("Try harder.")
    key = gemento(*TUNE, "--recipe", "shell")[1]["batch"]
    lessons, checks = lessons_and_checks(store.find(key).plan.tuning.raced)

    def golds_sent_to(model):
        sent = "".join(prompt_of(body) for body in server.requests if body["model"] == model)
        return {str(n) for n in range(1, 25) if code(n)[::-1] in sent}

    assert (golds_sent_to(TEACHER), golds_sent_to(MODEL)) == (set(lessons), set())
    assert (len(lessons), len(checks)) == (6, 6)


def test_instructions_that_only_repeat_their_lessons_are_dropped(gemento, server):
    def script(body):
        if body["model"] == TEACHER:
            return " ".join(word for word in prompt_of(body).split() if word.endswith("k"))
        asked = body["messages"][-1]["content"].split()[-1]
        told = body["messages"][0]["role"] == "system"
        return asked[::-1] if asked[::-1] in prompt_of(body) or not (told or asked in hard) else asked

    hard = {code(n) for n in range(1, 25, 2)}
    server.script = script
    status, found, _ = gemento(*TUNE, "--learn", "instructions")
    first = found["learning"][0]
    assert (first["mended"] > 0, first["lead"] < 0, first["outcome"]) == (True, True, "dropped")
    assert (status, found["winner"], found["confirmation"]) == (0, "raw", None)


@pytest.mark.parametrize(
    ("answers", "listed"), [(("spam", "bill"), True), (("3", "4"), False), (("yes", "no"), False)]
)
def test_the_teacher_is_asked_to_tell_labels_apart_but_not_counts(gemento, server, answers, listed):
    rows = [{"prompt": f"Sort mail {code(n)}", "answer": answers[n % 2]} for n in range(24)]
    Path("codes.jsonl").write_text("\n".join(map(json.dumps, rows)))
    server.script = school("")
    gemento(*TUNE, "--learn", "instructions")
    asked = next(prompt_of(body) for body in server.requests if body["model"] == TEACHER)
    assert (asked.endswith("bill: ...\nspam: ..."), "short method" in asked) == (listed, not listed)


def test_examples_are_the_models_own_passed_replies_in_a_shared_prefix(gemento, server, store):
    def script(body):
        asked = body["messages"][-1]["content"].split()[-1]
        right = len(body["messages"]) > 1 or int(asked[1:3]) % 2
        return f"So it is {asked[::-1]}" if right else asked

    server.script = script
    found = gemento("tune", "codes.jsonl", "--recipe", "raw", "--learn", "examples")[1]
    examples = load_recipe(found["file"]).stages["model"].examples
    lessons, _ = lessons_and_checks(store.find(found["batch"]).plan.tuning.raced)
    assert {(one.task.split()[-1], one.reply) for one in examples} == {
        (code(n), f"So it is {code(n)[::-1]}") for n in map(int, lessons) if n % 2
    }
    prefixes = {json.dumps(body["messages"][:-1]) for body in server.requests}
    assert (found["winner"], len(prefixes)) == ("learned-1", 2)


def test_learned_text_stays_text(gemento, server):
    hostile = f'{RULE} {{{{ 7*7 }}}} {{% if %}} {{# \\ """\n[stages.model]\nhost = "x"\n\'\'\' [/b] "'
    server.script = school(f"{hostile}\x1b\r")
    found = gemento(*TUNE)[1]
    assert tomllib.loads(Path(found["file"]).read_text()) == {"extends": "raw", "system": hostile}
    assert gemento("run", "Say k01q", "--recipe", found["file"])[1]["answer"] == "q10k"
    assert server.requests[-1]["messages"][0]["content"] == hostile


@pytest.mark.parametrize(
    "lesson", ["", Say(f"{RULE} And", end="length"), Status(400, "exceeds the context length")]
)
def test_a_teacher_with_nothing_usable_ends_the_learning(gemento, server, lesson):
    server.script = school(lesson)
    status, found, _ = gemento(*TUNE, "--learn", "instructions")
    assert (status, {one["outcome"] for one in found["learning"]}) == (0, {"nothing new"})


def test_a_missing_teacher_is_found_before_any_call(gemento, server):
    status, refusal, _ = gemento("tune", "codes.jsonl", "--teacher", "absent:9b")
    assert (status, "absent:9b" in refusal["error"], server.requests) == (1, True, [])


def test_a_teacher_on_its_own_host_can_fail_and_be_resumed(gemento, server, store):
    server.script = school()
    with ModelServer([Status(500)], models=("big:70b",)) as other:
        words = ("--teacher", "big:70b", "--teacher-host", other.url)
        status, refusal, warnings = gemento("tune", "codes.jsonl", "--recipe", "raw", *words)
        assert (status, "--resume" in refusal["hint"], "gold answers" in warnings) == (1, True, True)
        other.script = [RULE]
        assert gemento("batch", "--resume", store.listing()[0].id)[1]["winner"] == "learned-1"


def test_a_killed_tuning_repeats_only_the_call_in_flight(gemento, server, store, monkeypatch):
    def kill_in_the_checks(body):
        if sum(RULE in prompt_of(one) for one in server.requests) < 8:
            return school()(body)
        process.kill()
        return STALL

    server.script = kill_in_the_checks
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))
    with subprocess.Popen([sys.executable, "-m", "gemento_tui", *TUNE], stderr=subprocess.DEVNULL) as process:
        process.wait(120)
    server.script = school()
    assert gemento("tune", "--resume", store.listing()[0].id)[1]["winner"] == "learned-1"
    prompts = [prompt_of(body) for body in server.requests]
    assert len(prompts) - len(set(prompts)) == 1


def test_the_budget_ends_a_teacher_that_never_does_and_more_minutes_go_on(gemento, server, store):
    server.script = school(STALL)
    gemento(*TUNE, "--minutes", 0.02)
    key = store.listing()[0].id
    assert store.find(key).plan.tuning.learning.learned is None
    server.script = school()
    assert gemento("tune", "--resume", key, "--minutes", 5)[1]["winner"] == "learned-1"


@pytest.mark.parametrize(
    ("lead", "mended", "ahead", "outcome"),
    [(-2, 3, [0] * 8, "dropped"), (-1, 3, [0], "open"), (-1, 3, [1, 1], "dropped"), (3, 3, [0], "open"),
     (4, None, [0], "kept"), (1, None, [], "kept"), (0, None, [1, 1], "dropped"), (0, 1, [], "kept")],
)  # fmt: skip
def test_a_proposal_is_decided_as_soon_as_that_is_plain(lead, mended, ahead, outcome):
    proposal = Proposal(kind="instructions", parent=0, tasks=8, lead=lead, mended=mended)
    assert outcome_of(proposal, ahead) == outcome


@pytest.mark.parametrize(
    ("text", "extends"),
    [
        ('extends = "auto-rules:loops=8,infer_constraints=false"', "auto-rules"),
        ('extends = "shell"\nanswer.schema = \'{"type": "object", "default": null}\'', "shell"),
        ('before = ["own"]\nstages.own.prompt = "Go."', None),
    ],
)
def test_the_file_extends_a_built_in_recipe_and_never_the_users_own(text, extends):
    Path("mine.toml").write_text(text)
    recipe = load_recipe("mine.toml").replace(system="Be brief.")
    Path("mine.toml").write_text(recipe_file(recipe, "mine", REGISTRY).text)
    assert load_recipe("mine.toml") == recipe
    assert tomllib.loads(Path("mine.toml").read_text()).get("extends") in (extends, extends and "auto")
