"""Making a step again with another prompt, recipe or tool call."""

import pytest
from textual.widgets import Input, TextArea

from gemento_tui.app.lab.screen import LabScreen
from tests.support.model_server import Say, prompt_of
from tests.support.pilots import finished, settled, shown, until


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


async def opened(pilot, session):
    pilot.app.open_session(session)
    await pilot.pause()
    return session


def fork_of(app, session):
    shown = app.screen.session if isinstance(app.screen, LabScreen) else None
    return shown if shown and shown.info.parent == session.id else None


async def test_a_prompt_is_reworded_from_its_pane_and_the_step_runs_again(app, bench, server, tmp_path):
    async with app.run_test(size=(160, 48)) as pilot:
        session = await opened(pilot, await finished(bench))
        app.screen.transcripts.select("critic")
        await pilot.pause()
        await pilot.press("W")
        editor = app.screen
        editor.area.insert("Be harsh. ")
        await until(pilot, lambda: "Be harsh. You are the Critic." in editor.prompt.text)
        await pilot.press("ctrl+r")
        await until(pilot, lambda: (fork := fork_of(app, session)) and len(fork.steps) == 2)
        assert prompt_of(server.requests[-1]).startswith(editor.prompt.text.removeprefix("user\n"))
        assert (app.screen.session.info.forked_at, list(tmp_path.glob("*.toml"))) == (1, [])


async def test_a_fork_with_other_stages_starts_at_the_start(app, bench):
    async with app.run_test() as pilot:
        session = await opened(pilot, await finished(bench))
        await pilot.press("f")
        app.screen.query_one("#recipe", Input).value = "raw"
        await pilot.pause()
        await pilot.press("ctrl+s")
        fork = fork_of(app, session)
        assert (fork.setup.recipe.name, fork.info.forked_at) == ("raw", 0)


async def test_a_program_is_shown_edited_and_run_again(app, bench, server):
    server.capabilities = ["tools"]
    server.script = [Say(calls=[("python", {"code": "x = 6 + 7\nprint(x)"})]), "The answer is 13."]
    async with app.run_test() as pilot:
        session = await bench.start("What is 6 * 7?", bench.recipe("abc", tools=["python"]))
        await session.run(steps=1)
        await opened(pilot, session)
        assert all(text in shown(app) for text in ("│ x = 6 + 7", "│ print(x)", "→ 13"))
        await pilot.press("T")
        area = app.screen.query_one(TextArea)
        area.text = "print(6 * seven)"
        await pilot.press("ctrl+r")
        await until(pilot, lambda: "NameError" in shown(app))
        area.text = "print(6 * 7)"
        await pilot.press("ctrl+r")
        await until(pilot, lambda: len(session.steps) == 2)
        assert "→ 42" in shown(app)
        stored = bench.open(session.id)
        assert (stored.steps[1].kind, stored.steps[1].tool_calls[0].text) == ("edit", "42")
        prompt = (await stored.preview()).messages[-1].content
        assert "python(print(6 * 7)): 42" in prompt and "6 + 7" not in prompt


async def test_an_edited_program_takes_back_the_vote_of_the_old_one(app, bench, server):
    server.script = ["6 * 7 = 42\nAnswer: 42", "```python\nprint(6 + 7)\n```"]
    async with app.run_test() as pilot:
        session = await bench.start("What is 6 * 7?", bench.recipe("program"))
        await session.run(steps=3)
        assert session.steps[-1].tool_calls[0].text == "13"
        await opened(pilot, session)
        await pilot.press("T")
        app.screen.query_one(TextArea).text = "print(6 * 7)"
        await pilot.press("ctrl+r")
        await until(pilot, lambda: len(session.steps) == 4)
        await pilot.press("n")
        await settled(pilot)
        assert (session.state.progress.settled, len(server.requests)) == (True, 2)


async def test_a_past_call_with_several_arguments_is_edited_as_json_in_a_fork(app, bench, server):
    server.capabilities = ["tools"]
    server.script = [Say(calls=[("calculator", {"expresion": "6*7", "b": 1})]), "The answer is 13."]
    async with app.run_test() as pilot:
        session = await opened(pilot, await finished(bench, recipe="abc:tools=calculator,loops=1"))
        await pilot.press("left", "T")
        area = app.screen.query_one(TextArea)
        area.text = '{"expression": '
        await pilot.press("ctrl+r")
        await until(pilot, lambda: "Not valid JSON at line 1" in shown(app))
        area.text = '{"expression": "6*7"}'
        await pilot.press("ctrl+r")
        await until(pilot, lambda: fork_of(app, session))
        assert app.screen.session.state.tattoo.assertions[-1].text.endswith("42")


async def test_a_recipe_file_is_edited_in_place_and_no_other_file_is_replaced(app, bench, tmp_path):
    (tmp_path / "mine.toml").write_text('extends = "abc"  # Mine.\n')
    (tmp_path / "tasks.toml").write_text("precious = true\n")
    bench.read.add(tmp_path / "tasks.toml")
    async with app.run_test() as pilot:
        await pilot.press("n")
        form = app.screen
        form.query_one("#recipe", Input).value = "mine.toml"
        await pilot.press("ctrl+l")
        editor = app.screen
        editor.area.insert("budget.loops = 2\n", (1, 0))
        for name in ("tasks", "mine"):
            assert app.screen is editor
            editor.query_one("#name", Input).value = name
            await pilot.press("ctrl+r")
            await pilot.pause()
        await until(pilot, lambda: app.screen is form)
    assert (tmp_path / "mine.toml").read_text() == 'extends = "abc"  # Mine.\nbudget.loops = 2\n'
    assert (tmp_path / "tasks.toml").read_text() == "precious = true\n"


async def test_steps_have_names_and_words_have_meanings(app, bench):
    async with app.run_test() as pilot:
        await opened(pilot, await finished(bench, recipe="abc-tools"))
        assert "start Proposer sums" in shown(app)
        await pilot.press("question_mark", "g")
        assert "Tattoo The notes that one model call hands" in shown(app)
