"""The loop from a failed batch to a verdict, on the keyboard."""

import pytest

from core.batch import store as batches
from gemento_tui.app.failures.screen import FailuresScreen
from gemento_tui.app.lab.screen import LabScreen
from gemento_tui.app.parts import runs
from gemento_tui.app.recipes.editor import RecipeEditor
from gemento_tui.batches.batching import Batching, Request
from tests.support.mails import sorter, write_mails
from tests.support.pilots import shown, until


@pytest.fixture(autouse=True)
def mails(tmp_path, server, monkeypatch):
    server.script = sorter
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(batches, "free_id", lambda *_: "b0000001")
    write_mails(tmp_path)


async def failures(pilot):
    batching = Batching(pilot.app.bench)
    await batching.run(await batching.create(Request(tasks="mails.csv", recipes=("raw",)), print))
    await pilot.press("b", "f")
    await until(pilot, lambda: isinstance(pilot.app.screen, FailuresScreen) and pilot.app.screen.report)
    return pilot.app.screen


async def sees(pilot, text):
    await until(pilot, lambda: text in shown(pilot.app))


async def test_filter_group_and_open(app):
    async with app.run_test() as pilot:
        screen = await failures(pilot)
        assert "9 billing shipping [/b] ✱ wrong answer 1 model" in shown(app)
        await pilot.press("g")
        assert "3 × delivery → payments" in shown(app)
        await pilot.press("enter")
        assert [row.task for row in screen.listed] == ["1", "7", "10"]
        await pilot.press("down", "enter")
        assert (type(app.screen), app.screen.session.info.task_ref) == (LabScreen, "mails.csv:7")
        await pilot.press("escape", "2")
        assert "payments ✱ · · 3" in shown(app)
        await pilot.press("slash", *" x:1")
        assert "The filter has no field 'x'" in shown(app)
        await pilot.press("escape", "e")
        assert app.screen is screen


async def test_edit_try_and_run_the_rest(app, server, tmp_path):
    async with app.run_test() as pilot:
        screen = await failures(pilot)
        await pilot.press("e")
        editor = app.screen
        assert isinstance(editor, RecipeEditor)
        editor.area.insert("{{ nope }}")
        await sees(pilot, "Line 4: stages.model.prompt: there is no variable named 'nope'")
        await pilot.press("ctrl+r", "ctrl+z", "ctrl+o")
        await until(pilot, lambda: app.screen.shown)
        await pilot.press("enter")
        await until(pilot, lambda: "only one of these" in editor.prompt.text)
        previewed = editor.prompt.text.removeprefix("user\n")

        await pilot.press("ctrl+r")
        await sees(pilot, "NO VERDICT raw-2 beat raw on 8 of 8 picked tasks.")
        assert server.requests[12]["messages"][0]["content"] == previewed
        saved = 'extends = "raw"\n\n[answer]\nlabels = ["account", "billing", "delivery"]\n'
        assert (tmp_path / "raw-2.toml").read_text() == saved

        await pilot.press("a")
        await sees(pilot, "SUPPORTED raw-2 does better than raw.")
        assert "harmed 3 billing ✓ billing ✗ account" in shown(app)
        assert (len(server.requests), runs.is_running(app, screen.batch_id)) == (24, False)


async def test_trying_a_recipe_from_the_list_on_a_filter(app, server):
    async with app.run_test() as pilot:
        await failures(pilot)
        await pilot.press("slash", *"got:pay", "enter", "t")
        await until(pilot, lambda: app.screen.shown)
        await pilot.press(*"shell", "enter")
        await sees(pilot, "shell beat raw on 0 of 3 picked tasks.")
        assert len(server.requests) == 15


async def test_a_template_does_not_hide_what_tells_tasks_apart(app):
    template = "Decide which of our teams is to get this mail, and reply with its name alone: {{ prompt }}"
    async with app.run_test() as pilot:
        batching = Batching(app.bench)
        request = Request(tasks="mails.csv", recipes=("raw",), template=template)
        await batching.run(await batching.create(request, print))
        await pilot.press("b", "enter")
        await sees(pilot, "2 …Sort mail 2.")
        await pilot.press("f")
        await sees(pilot, "Task …Sort mail 1.")


async def test_an_error_leaves_its_line_in_sight(app):
    async with app.run_test() as pilot:
        await failures(pilot)
        await pilot.press("e", "ctrl+o")
        await until(pilot, lambda: app.screen.shown)
        await pilot.press("enter")
        await sees(pilot, "(answer_form)")
        await pilot.press("x")
        await sees(pilot, "Line 8: Not valid TOML")
        await sees(pilot, '"delivery"]x ◀ ✗')


async def test_rescoring_leaves_the_keys_alive(app, monkeypatch):
    import threading

    from gemento_tui.batches import batching

    go, real = threading.Event(), batching.rescore
    monkeypatch.setattr(batching, "rescore", lambda *given: go.wait(20) and real(*given))
    async with app.run_test() as pilot:
        await failures(pilot)
        await pilot.press("escape", "R", "H")
        assert app.screen is app.home
        go.set()
        await until(pilot, lambda: "Scores changed: 0." in [note.message for note in app._notifications])


async def test_an_export_cannot_replace_the_tasks(app, tmp_path):
    before = (tmp_path / "mails.csv").read_text()
    (tmp_path / "link.csv").symlink_to("mails.csv")
    async with app.run_test() as pilot:
        await failures(pilot)
        app.bench.read.clear()  # As in a later process.
        await pilot.press("r")
        await until(pilot, lambda: app.screen.report)
        await pilot.press("c")
        for name in ("mails.csv", "link.csv", str(tmp_path / "lab.db")):
            await pilot.pause()
            app.screen.query_one("Input").value = name
            await pilot.press("enter")
            assert f"{name} is already in use" in " ".join(
                str(app.screen.query_one("Problem").render()).split()
            )
    assert (tmp_path / "mails.csv").read_text() == before


def test_the_failures_look_right(app, snap_compare):
    assert snap_compare(app, terminal_size=(80, 24), run_before=failures)
