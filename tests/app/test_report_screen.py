import json

import pytest
from textual.widgets import Input

from gemento_tui.app.reports.charts import IntervalChart, PlotChart
from gemento_tui.app.reports.screen import ReportScreen
from gemento_tui.app.widgets.dialogs import AskScreen, ConfirmScreen
from gemento_tui.batches.batching import Batching, Request
from tests.support.model_server import MODEL
from tests.support.results import busy_results, results_of


async def shown(pilot, results):
    screen = ReportScreen(results)
    await pilot.app.push_screen(screen)
    await settled(pilot)
    return screen


async def settled(pilot):
    await pilot.pause()
    await pilot.app.workers.wait_for_complete()
    await pilot.pause()


async def export(pilot, key, path):
    await pilot.press(key)
    await pilot.pause()
    pilot.app.screen.query_one(Input).value = str(path)
    await pilot.press("enter")
    await pilot.pause()


async def test_choosing_another_baseline(app):
    async with app.run_test() as pilot:
        screen = await shown(pilot, busy_results())
        assert (screen.report.baseline, len(screen.query(PlotChart))) == ("raw", 2)
        await pilot.press("a", "down", "enter")
        await settled(pilot)
        assert (screen.report.baseline, screen.report.comparisons[0].verdict) == ("pevr", "rejected")
        assert len(screen.query(IntervalChart)) == 1


async def test_an_export_asks_before_replacing_a_file(app, tmp_path):
    path = tmp_path / "out.json"
    path.write_text("mine")
    async with app.run_test() as pilot:
        await shown(pilot, results_of({"raw": [1, 0]}))
        await export(pilot, "j", tmp_path / "absent" / "out.json")
        assert isinstance(app.screen, AskScreen)
        await pilot.press("escape")
        await export(pilot, "j", path)
        assert isinstance(app.screen, ConfirmScreen)
        assert path.read_text() == "mine"
        await pilot.press("y")
        await settled(pilot)
    assert json.loads(path.read_text())["conditions"][0]["mean"] == 0.5


async def test_markup_errors_and_a_tiny_terminal(app):
    trial = {"score": 1, "prompt_tokens": 9, "loop_scores": (0, 1)}
    async with app.run_test(size=(20, 6)) as pilot:
        screen = await shown(pilot, results_of({"[/INST]": [trial], "[b": [trial], "none": [None]}))
        await pilot.resize_terminal(80, 60)
        assert "[/INST] 1.00" in screen.query_one(IntervalChart).render().plain
        # Two conditions at one point are both drawn.
        assert {"A", "B"} <= set(screen.query(PlotChart).first().render().plain)
        await pilot.press("a", "enter")
        await settled(pilot)
        assert screen.report.baseline == "[/INST]"


@pytest.mark.parametrize("size", [(80, 24), (200, 50)], ids=["narrow", "wide"])
def test_snapshot(app, snap_compare, size):
    assert snap_compare(app, terminal_size=size, run_before=lambda pilot: shown(pilot, busy_results()))


async def test_deciding_unclear_replies(app, bench, server, tmp_path):
    server.script = lambda body: {"reason": "So.", "verdict": "right"} if body.get("format") else "[b 1 or 2"
    path = tmp_path / "tasks.csv"
    path.write_text("prompt,answer\n" + "".join(f"Which of {n} is it?,1\n" for n in "abc"))
    async with app.run_test() as pilot:
        batching = Batching(bench)
        batch = await batching.create(Request(tasks=str(path), recipes=("raw",)), print)
        screen = await shown(pilot, await batching.run(batch))
        await pilot.press("u")
        assert "[b 1 or 2" in str(app.screen.query_one("#doubt").render())
        await pilot.press("n", "j")
        await pilot.pause()
        await pilot.press("enter")
        await settled(pilot)
        await settled(pilot)
        (raw,) = screen.report.conditions
        assert (app.screen, raw.unclear, raw.decided) == (screen, 0, {"user": 1, f"model {MODEL}": 2})
