"""The work that releases 0.1 and 0.2 stored from a scripted server, under recipes that have since changed.

Each database holds a finished and a paused session of each recipe, a finished batch, and one that was killed.
"""

import json
import sqlite3
from contextlib import closing

import pytest

from core.recipes.loader import load_recipe
from core.recipes.schema import Stage
from core.session import memory
from core.session.transfer import export_session, import_session
from core.store.renewal import is_outdated, renewal
from tests.store.formats import unpacked
from tests.support.lab import WORKING, scripted_lab
from tests.support.model_server import ModelServer, prompt_of

RESTARTED = "starts again under today's recipe"


def least(schema):
    """The plainest value that fits."""
    schema = schema.get("anyOf", [schema])[0]
    if schema.get("type") == "object":
        return {name: least(one) for name, one in schema.get("properties", {}).items()}
    plain = {"array": [], "boolean": True, "integer": 1, "number": 1}.get(str(schema.get("type")), "Eldwick")
    return schema.get("enum", [schema.get("const", plain)])[0]


def reply(schema, prompt):
    return least(schema) if schema else "SELECT count(*) FROM sales" if "SQL" in prompt else WORKING


@pytest.fixture(params=[1, 2])
def path(request, tmp_path, monkeypatch):
    monkeypatch.setenv("GEMENTO_DB", str(found := unpacked(f"format-{request.param}-work.db", tmp_path)))
    return found


@pytest.fixture
def old(path):
    with scripted_lab(path) as lab:
        lab.model.script = lambda request: reply(request.format, request.messages[-1].content)
        yield lab


@pytest.fixture
def server():
    with ModelServer(lambda body: reply(body.get("format"), prompt_of(body))) as running:
        yield running


def sessions(lab, **equal):
    return [lab.open(info.id) for info in lab.store.search(trials=False, **equal)]


def reimported(lab, session, folder):
    (folder / "out.json").write_text(json.dumps(export_session(session)))
    return import_session(lab.store, lab.resources, folder / "out.json")


def test_every_step_and_call_is_still_there(path, tmp_path):
    with closing(sqlite3.connect(path)) as db:
        sql = "SELECT session, summary, messages FROM history JOIN calls ON step = id"
        sql += " ORDER BY session, number, position"
        stored = [(key, summary, len(json.loads(messages))) for key, summary, messages in db.execute(sql)]
        rows = db.execute("SELECT id, status, answer, steps FROM sessions ORDER BY id").fetchall()
    with scripted_lab(path) as lab:
        opened = [lab.open(key) for key, *_ in rows]
        calls = [(one.id, step, call) for one in opened for step in one.steps for call in step.calls]
        assert [(key, step.summary, len(call.request.messages)) for key, step, call in calls] == stored
        for (_, status, answer, steps), one in zip(rows, opened, strict=True):
            assert (one.next is None, one.state.answer, len(one.steps)) == (
                status == "finished",
                answer,
                steps,
            )
            if not one.info.batch:
                copy = reimported(lab, one, tmp_path)
                assert (copy.info.status, copy.state.tattoo) == (status, one.state.tattoo)


async def test_a_paused_session_keeps_its_steps_and_finishes(old, tmp_path):
    for session in sessions(old, status="paused"):
        steps, turn = session.steps[:], session.state.turn_number
        outdated = is_outdated(session.setup.recipe, old.resources.registry)
        await session.run()
        assert (session.info.status, session.state.turn_number) == ("finished", turn), session.info.recipe
        assert session.steps[: len(steps)] == steps
        assert (RESTARTED in session.steps[len(steps)].summary) == outdated
        assert old.open(session.id).state == session.state
        assert reimported(old, session, tmp_path).state.tattoo == session.state.tattoo
        if session.info.recipe in ("plain", "auto-rules"):
            assert not outdated
        await (fork := session.fork(len(steps))).run(steps=1)
        assert (RESTARTED in fork.steps[-1].summary) == outdated


async def test_a_finished_session_stays_so_forks_and_takes_follow_ups(old):
    for session in sessions(old, status="finished"):
        answer, end = session.info.answer, len(session.steps)
        assert session.fork(end).info.status == "finished"
        for fork in (session.fork(0), session.fork(1, settings=["temperature=0.7"])):
            await fork.run(steps=1)
            assert fork.info.error is None and not is_outdated(fork.setup.recipe, old.resources.registry)
        memory.add(session, "I like tea.")
        assert (session.info.status, session.next) == ("finished", None)
        session.ask("Say hello.")
        await session.run(steps=1)
        assert (session.info.error, session.state.tattoo.memory[0].answer) == (None, answer)


def test_the_users_settings_are_carried_over_where_they_apply(tmp_path):
    with scripted_lab(unpacked("format-2-work.db", tmp_path)) as lab:
        registry = lab.resources.registry
        found = {
            one.info.recipe: renewal(one.setup.recipe, registry) for one in sessions(lab, status="paused")
        }
        for name in ("auto", "program", "adaptive", "procedure", "scan", "query"):
            assert found[name] == (load_recipe(name, registry), ())
        own = load_recipe("auto", registry, ["system=Be brief.", "temperature=0.5"])
        assert found["mine"] == (own.replace(name="mine"), ())
        nested = found["nested"].recipe
        assert (nested.after, nested.stages["work"].recipe) == (("polish",), load_recipe("program", registry))
        changed, dropped = found["auto:first.max_tokens=77"]
        assert (changed.budget.call_seconds, changed.tools) == (99, ("calculator",))
        assert (changed.stages["first"].max_tokens, dropped) == (77, ("query.log-planner.prompt",))
        recipe = sessions(lab, recipe="program")[0].setup.recipe
        around = sessions(lab, recipe="mine")[0].setup.recipe
        around = around.replace(after=("again",), stages=around.stages | {"again": Stage(recipe=recipe)})
        assert renewal(around, registry).recipe.stages["again"].recipe == load_recipe("program", registry)
        assert renewal(recipe.replace(checks=("from_a_plugin",)), registry) is None


def test_a_named_memory_goes_on_and_forgets(gemento, server, tmp_path, monkeypatch):
    monkeypatch.setenv("GEMENTO_DB", str(path := unpacked("format-2-work.db", tmp_path)))
    entries = gemento("memory", "show", "home", "--json").json
    assert [one["kind"] for one in entries if one["kind"] != "note"] == ["turn", "fact", "turn"]
    resumed = gemento("resume", "home", "--host", server.url, "--context", 9000)
    assert (resumed.code, RESTARTED in resumed.err) == (0, True)
    assert "I live in Eldwick." in prompt_of(server.requests[0])
    assert gemento("memory", "forget", "home", "m1").code == 0
    assert b"code is 4821" not in path.read_bytes()


def test_a_half_run_batch_never_mixes_two_versions(gemento, path, server):
    def means(report):
        return {one["recipe"]: (one["mean"], one["trials"]) for one in report["conditions"]}

    half, whole = (one["id"] for one in gemento("batch", "--list", "--json").json)
    assert means(gemento("report", whole, "--json").json) == {"raw": (0.5, 2), "auto": (0.5, 2)}
    done = gemento("batch", "--resume", half, "--host", server.url, "--json")
    assert means(done.json)["raw"] == means(done.json)["auto"] == (0.5, 4)
    with scripted_lab(path) as lab:
        versions = {}
        for row in lab.store.db.rows("SELECT condition, session FROM trials WHERE batch = ?", (half,)):
            recipe = lab.open(row["session"]).setup.recipe.model_dump_json()
            assert versions.setdefault(row["condition"], recipe) == recipe
    if "format-2" in path.name:
        assert means(done.json)["auto (earlier version)"] == (1, 1) and "kept apart" in done.err
    assert gemento("batch", "--resume", half, "--host", server.url, "--json").json == done.json


@pytest.mark.parametrize("name", ["session-1-paused", "session-2-paused", "session-2-finished"])
def test_an_export_imports_shows_and_goes_on(gemento, server, tmp_path, name):
    imported = gemento("import", unpacked(f"{name}.json", tmp_path), "--json").json
    assert imported["status"] == name.rpartition("-")[2]
    assert gemento("show", imported["session"]).code == gemento("export", imported["session"]).code == 0
    assert "6,363" in gemento("resume", imported["session"], "--host", server.url).out
