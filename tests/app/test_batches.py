import asyncio
import json
import re

import pytest
from textual.widgets import Input

from core.batch import store as batches
from gemento_tui.app.batches.forms import BatchForm
from gemento_tui.app.batches.listing import BatchesScreen
from gemento_tui.app.batches.live import GridScreen
from gemento_tui.app.parts import runs
from gemento_tui.app.parts.picking import PickScreen
from gemento_tui.app.widgets import Problem
from gemento_tui.app.widgets.dialogs import ConfirmScreen
from gemento_tui.batches.batching import Batching, Request
from tests.support.model_server import MODEL, STALL, Status, prompt_of


def uneven(body):
    """Right on the odd tasks, and on all of them inside tags. The server fails on the fifth."""
    prompt = prompt_of(body)
    number = int(re.search(r"(\d+) plus", prompt)[1])
    if number == 5:
        return Status(400, "no")
    return f"The answer is {number + 100 if number % 2 or 'TASK START' in prompt else 0}."


@pytest.fixture
def tasks(tmp_path, server, monkeypatch):
    server.script = uneven
    monkeypatch.chdir(tmp_path)
    rows = [{"prompt": f"[/INST] What is {n} plus 100?", "answer": n + 100} for n in range(1, 7)]
    (tmp_path / "sums.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return "sums.jsonl"


async def until(pilot, condition):
    async with asyncio.timeout(30):
        while not condition():
            await pilot.pause(0.05)


async def submit(pilot, key, **values):
    await pilot.press("b", key)
    for name, value in values.items():
        pilot.app.screen.query_one(f"#{name}", Input).value = value
    await pilot.pause()
    await pilot.press("enter")


async def grid_of(pilot):
    await until(pilot, lambda: isinstance(pilot.app.screen, GridScreen))
    return Batching(pilot.app.bench).store.listing()[-1].id


async def open_finished(pilot, tasks):
    batching = Batching(pilot.app.bench)
    await batching.run(
        await batching.create(Request(tasks=tasks, recipes=("raw", "shell"), repeats=2), print)
    )
    await pilot.press("b", "enter")
    await grid_of(pilot)
    await pilot.pause()


async def test_a_batch_pauses_and_goes_on_while_the_user_looks_elsewhere(app, server, tasks):
    server.script = [STALL]
    async with app.run_test() as pilot:
        await submit(pilot, "n", tasks=tasks, recipes="raw shell", limit="2")
        key = await grid_of(pilot)
        await until(pilot, lambda: server.requests)
        app.screen.poll()
        await pilot.press("enter")
        assert app.screen.session.info.batch == key
        await pilot.press("escape", "space")
        await until(pilot, lambda: not runs.is_running(app, key))
        server.script = uneven
        await pilot.press("space", "H")
        await until(pilot, lambda: not runs.is_running(app, key))
        assert Batching(app.bench).store.find(key).scored == 4


async def test_a_mistake_leaves_the_form_as_it_was(app, server, tasks):
    async with app.run_test() as pilot:
        await submit(pilot, "n", tasks=tasks, recipes="raw [/shel]")
        await until(pilot, lambda: app.screen.query_one(Problem).display)
        assert isinstance(app.screen, BatchForm)
        assert (app.screen.query_one("#recipes", Input).value, server.requests) == ("raw [/shel]", [])


async def test_disagreements_lead_to_a_trial_and_a_batch_can_be_deleted(app, tasks):
    async with app.run_test() as pilot:
        await open_finished(pilot, tasks)
        await pilot.press("d")
        assert app.screen.grid.disagreement == "raw and shell disagree on 3"
        await pilot.press("down", "enter")
        assert isinstance(app.screen, PickScreen)
        await pilot.press("down", "enter")
        assert (app.screen.session.info.task_ref, app.screen.session.info.seed) == ("sums.jsonl:4", 1)
        await pilot.press("b", "d", "y")
        assert isinstance(app.screen, BatchesScreen)
        assert app.bench.store.search() == []


async def test_an_experiment_states_its_duration_first(app, server):
    async with app.run_test() as pilot:
        await submit(pilot, "e", name="reducer", limit="1", split="dev")
        await until(pilot, lambda: isinstance(app.screen, ConfirmScreen))
        assert server.requests == []
        await pilot.press("y")
        key = await grid_of(pilot)
        await until(pilot, lambda: not runs.is_running(app, key))
        assert Batching(app.bench).store.find(key).scored == 2


async def test_tuning_writes_its_winner(app, tasks, tmp_path):
    async with app.run_test() as pilot:
        await submit(pilot, "t", tasks=tasks, recipes="shell", limit="4", teacher_model=MODEL)
        key = await grid_of(pilot)
        assert f"--teacher {MODEL}" in Batching(app.bench).store.find(key).plan.command
        await until(pilot, lambda: not runs.is_running(app, key))
        assert str(tmp_path / "tuned-1.toml") in runs.run_of(app, key).news
        app.screen.poll()
        await pilot.press("c")
        assert "confirmation" in str(app.screen.query_one("#progress").border_title)
    assert (tmp_path / "tuned-1.toml").exists()


@pytest.mark.parametrize("size", [(80, 24), (200, 50)], ids=["narrow", "wide"])
def test_grid_snapshot(app, tasks, snap_compare, monkeypatch, size):
    monkeypatch.setattr(batches, "free_id", lambda *_: "b0000001")
    assert snap_compare(app, terminal_size=size, run_before=lambda pilot: open_finished(pilot, tasks))
