import pytest
from textual.events import Paste
from textual.widgets import Input, TextArea

from gemento_tui.app.app import LabApp
from gemento_tui.app.batches.forms import BatchForm
from gemento_tui.app.home.new_session import NewSessionScreen
from gemento_tui.app.home.screen import HomeScreen
from gemento_tui.app.parts.fields import ModelSelect
from gemento_tui.app.parts.setup import SetupScreen
from gemento_tui.wiring.settings import Settings
from gemento_tui.wiring.workbench import Workbench
from tests.support.model_server import MODEL, Raw, Status, unused_url
from tests.support.pilots import finished, settled, shown, until


def opened(app):
    return getattr(app.screen, "session", None)


async def test_one_key_starts_and_steps_the_example(app, bench):
    async with app.run_test() as pilot:
        await settled(pilot)
        assert f"● {MODEL}" in shown(app) and "No sessions yet" in shown(app)
        await pilot.press("enter")
        await until(pilot, lambda: opened(app) and opened(app).steps)
        (info,) = bench.store.search()
        assert (info.task_ref, info.steps, info.status) == ("quick:1", 1, "paused")


async def test_the_arrows_reach_a_recent_session(app, bench):
    session = await finished(bench)
    async with app.run_test() as pilot:
        await pilot.press(*["down"] * 6, "enter")
        assert opened(app).id == session.id


async def test_a_host_that_is_down_is_named_and_nothing_starts(server, tmp_path):
    app = LabApp(Workbench(Settings(host=(host := unused_url()), db=tmp_path / "lab.db")))
    async with app.run_test() as pilot:
        await pilot.press("enter")
        await settled(pilot)
        assert isinstance(app.screen, HomeScreen) and host in shown(app)
        assert not app.bench.store.search()


async def test_set_up_asks_first_survives_a_failure_and_goes_on_to_the_example(app, server):
    def pull(body):
        server.models.append(MODEL)
        return Raw(b'{"digest": "d", "total": 9, "completed": 9}\n{"status": "success"}\n')

    server.models.clear()
    server.routes["/api/pull"] = Status(500, "disk full")
    async with app.run_test() as pilot:
        await pilot.press("enter")
        await until(pilot, lambda: isinstance(app.screen, SetupScreen))
        assert f"Pull the model {MODEL}" in shown(app)
        assert "/api/pull" not in [path for path, *_ in server.seen]
        await pilot.press("enter")
        await until(pilot, lambda: "disk full" in shown(app))
        server.routes["/api/pull"] = pull
        # A button ignores enter while it still shows the last press.
        await until(pilot, lambda: app.focused and not app.focused.has_class("-active"))
        await pilot.press("enter")
        await until(pilot, lambda: opened(app) and opened(app).steps)


async def test_the_form_keeps_its_text_through_errors_and_starts_what_it_says(app, server, tmp_path):
    server.models.append("other:2b")
    (tmp_path / "my notes.txt").write_text("Six sevens are 42.")
    async with app.run_test() as pilot:
        await pilot.press("n")
        await settled(pilot)
        form = app.screen
        form.query_one(TextArea).text = "六かける七 [b]?"
        form.query_one("#recipe", Input).value = "raw"
        form.query_one(ModelSelect).value = "other:2b"
        form.query_one("#tools").focus()
        await pilot.press("down")
        await until(pilot, lambda: app.screen.shown)
        assert "calculator " + app.bench.registry.tools["calculator"].description[:20] in shown(app)
        await pilot.press(*"linp", "enter")
        for field, wrong, complaint, right in (
            ("#settings", "lops=2", "Did you mean 'loops'", "temperature=0.7"),
            ("#seed", "-1", "whole number", "5"),
            ("#documents", "~nobody-here/a", "~no", ""),
            ("#documents", '"open', "quote is left open", f'"{tmp_path / "my notes.txt"}"'),
        ):
            form.query_one(field, Input).value = wrong
            await pilot.press("ctrl+s")
            await settled(pilot)
            assert complaint in shown(app) and "六かける七 [b]?" in shown(app)
            form.query_one(field, Input).value = right
        await pilot.press("ctrl+r")
        await until(pilot, lambda: opened(app) and opened(app).info.status == "finished")
        setup = opened(app).setup
        assert (setup.model, setup.seed, setup.recipe.options.temperature) == ("other:2b", 5, 0.7)
        assert (setup.recipe.tools, setup.task.documents[0].text) == (("linprog",), "Six sevens are 42.")
        assert not any(isinstance(screen, NewSessionScreen) for screen in app.screen_stack)


@pytest.mark.parametrize(("typed", "scored"), [((), True), (("x",), False)])
async def test_a_task_from_a_file_is_scored_unless_its_text_is_changed(app, bench, tmp_path, typed, scored):
    (path := tmp_path / "tasks.csv").write_text("prompt,answer\nOne?,1\nSix sevens?,42\n")
    async with app.run_test() as pilot:
        await pilot.press("n", "ctrl+o", "end", "enter")
        app.screen.query_one(Input).value = str(path)
        await pilot.press("enter")
        await settled(pilot)
        await pilot.press("down", "enter", *typed, "ctrl+s")
        await until(pilot, lambda: opened(app))
        assert opened(app).setup.task.prompt.endswith("Six sevens?")
        assert (bench.store.gold(opened(app).id) is not None) == scored


async def test_a_file_is_read_by_a_template_and_previewed(app, tmp_path):
    (path := tmp_path / "mail.csv").write_text("mail,ordner\n[b]Win now,spam\n")
    async with app.run_test() as pilot:
        await pilot.press("n", "ctrl+o", "end", "enter")
        for field, text in (
            ("path", str(path)),
            ("columns", "answer=ordner"),
            ("template", "Sort: {{ mail }}"),
        ):
            app.screen.query_one(f"#{field}", Input).value = text
        await pilot.press("enter")
        await until(pilot, lambda: "Scorer: text" in shown(app))
        await pilot.press("enter", "ctrl+s")
        await until(pilot, lambda: opened(app))
        assert opened(app).setup.task.prompt == "Sort: [b]Win now"


async def test_the_batch_form_previews_the_first_task(app, tmp_path):
    (path := tmp_path / "quiz.csv").write_text("frage,antwort\nWie viele Beine?,4\n")
    async with app.run_test() as pilot:
        await app.push_screen(BatchForm())
        app.screen.query_one("#tasks", Input).value = str(path)
        await until(pilot, lambda: "✗" in shown(app))
        app.screen.query_one("#columns", Input).value = "prompt=frage answer=antwort"
        await until(pilot, lambda: "Wie viele Beine?" in shown(app) and "Scorer: number" in shown(app))


async def test_no_field_drops_pasted_lines(app, bench):
    session = await finished(bench)
    async with app.run_test(notifications=True) as pilot:
        await pilot.press("s", "slash")
        app.post_message(Paste("\r\nsix\r\nseven\x1b\r\n"))
        await until(pilot, lambda: "takes one line" in shown(app))
        assert app.focused.value == "six seven"
        app.open_session(session)
        await pilot.press("a")
        app.post_message(Paste("One.\rTwo."))
        await until(pilot, lambda: "Two." in shown(app))
        await pilot.press("enter", "c", "ctrl+j", "3", "enter")
        assert session.state.tattoo.assertions[-1].text == "One.\nTwo.\n3"


def test_home_looks_right(app, snap_compare):
    async def hide_port(pilot):
        await settled(pilot)
        app.screen.query_one("#server").update(MODEL)

    assert snap_compare(app, run_before=hide_port)


def test_the_form_looks_right_with_a_task(app, snap_compare):
    async def choose(pilot):
        await pilot.press("n", "ctrl+o")
        await settled(pilot)
        await pilot.press("enter", "enter")
        app.screen.query_one("#recipe", Input).value = "raw"
        app.screen.set_focus(None)
        await settled(pilot)

    assert snap_compare(app, run_before=choose)
