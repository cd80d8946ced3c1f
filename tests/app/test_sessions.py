import json
from contextlib import closing

from textual.widgets import Select

from gemento_tui.app.branches.compare import CompareScreen
from gemento_tui.app.parts import watching
from gemento_tui.app.parts.table import Table
from gemento_tui.wiring.workbench import Workbench
from tests.support.pilots import fill_in, finished, settled, shown, until


def listed(app):
    return app.screen.query_one(Table).items


async def answer(pilot, text):
    fill_in(pilot.app, text)
    await pilot.press("enter")
    await pilot.pause()


async def test_search_and_filters(app, bench):
    done = await finished(bench)
    paused = await bench.start('六かける七 "AND" 100%', bench.recipe("raw"))
    trial = await bench.start("A trial", bench.recipe("raw"))
    bench.store.update(trial.id, batch="b0000001")
    async with app.run_test() as pilot:
        await pilot.press("s")
        assert listed(app) == [paused.id, done.id]
        for words, found in (("sum is right", [done.id]), ('かける "AND" %', [paused.id]), ("zebra", [])):
            await pilot.press("slash")
            await answer(pilot, words)
            assert listed(app) == found
        assert "Nothing matches" in shown(app)
        await pilot.press("d", "x", "c", "enter", "slash")
        await answer(pilot, "")
        await pilot.press("a")
        await until(pilot, lambda: len(listed(app)) == 3)
        app.screen.query_one("#recipe", Select).value = "abc"
        await until(pilot, lambda: listed(app) == [done.id])
        app.screen.query_one("#status", Select).value = "paused"
        await until(pilot, lambda: not listed(app))


async def test_rename_and_delete_only_after_a_yes(app, bench):
    session = await finished(bench)
    async with app.run_test() as pilot:
        await pilot.press("s", "r")
        await answer(pilot, "[red]Mine\x1b[2J")
        assert "[red]Mine[2J" in shown(app)
        await pilot.press("d", "enter")
        assert listed(app) == [session.id]
        await pilot.press("d", "y")
        assert not bench.store.search() and "No sessions yet" in shown(app)


async def test_export_asks_before_replacing_and_import_reads_it_back(app, bench, tmp_path):
    session = await finished(bench)
    (path := tmp_path / "run.json").write_text("precious")
    async with app.run_test() as pilot:
        await pilot.press("s", "x")
        await answer(pilot, str(tmp_path / "no" / "run.md"))
        assert "a folder that exists" in shown(app)
        await answer(pilot, str(tmp_path / "run.md"))
        assert (tmp_path / "run.md").read_text().startswith(f"# Session {session.id}")
        for key in "ny":
            assert path.read_text() == "precious"
            await pilot.press("x")
            await answer(pilot, str(path))
            await pilot.press(key)
        assert json.loads(path.read_text())["session"] == session.id
        await pilot.press("i")
        await answer(pilot, str(path))
        assert [bench.open(key).steps for key in listed(app)] == [session.steps] * 2


async def test_mark_one_and_compare_it_with_another(app, bench):
    await finished(bench, recipe="raw")
    await finished(bench)
    async with app.run_test() as pilot:
        await pilot.press("s", "space", "down", "c")
        assert isinstance(app.screen, CompareScreen) and "recipe abc recipe raw" in shown(app)


async def test_what_another_process_stores_appears_by_itself(app, bench, monkeypatch, tmp_path):
    monkeypatch.setattr(watching, "POLL_SECONDS", 0.02)
    with closing(Workbench(bench.settings)) as other:
        async with app.run_test() as pilot:
            first = await other.start("One", other.recipe("raw"), model="m")
            await until(pilot, lambda: listed(app) == [first.id])
            await pilot.press("s")
            second = await other.start("Two", other.recipe("raw"), model="m")
            await until(pilot, lambda: listed(app) == [second.id, first.id])
            assert app.screen.query_one(Table).selected == first.id
            with other.store.claim(second.id):
                await until(pilot, lambda: shown(app).count("▶ running") == 1)
            (tmp_path / "lab.db.claims" / f"session-{first.id}").touch()  # As a killed process leaves it.
            await until(pilot, lambda: shown(app).count("‖ paused") == 2)


async def test_marked_sessions_become_tasks(app, bench, tmp_path):
    sessions = [await finished(bench, recipe="raw") for _ in range(3)]
    async with app.run_test() as pilot:
        await pilot.press("s", "space", "down", "space", "down", "space", "X")
        for text in ("17", "=", "", str(path := tmp_path / "tasks.jsonl")):
            await answer(pilot, text)
    rows = [json.loads(line) for line in path.read_text().splitlines()]
    assert [row["id"] for row in rows] == [session.id for session in reversed(sessions)]
    assert [row["answer"] for row in rows] == ["17", sessions[1].info.answer, ""]


def test_sessions_look_right(app, bench, steady_ids, snap_compare):
    async def fill(pilot):
        (await finished(bench)).fork(1)
        await finished(bench, "六かける七はいくつですか？ 答えを数字で書いてください。", "raw")
        await pilot.press("s", "space", "down")
        await settled(pilot)

    assert snap_compare(app, run_before=fill)
