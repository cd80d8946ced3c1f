"""The conversation, driven by keys."""

import json

import pytest
from textual.events import Paste

from gemento_tui.app.app import LabApp
from gemento_tui.app.chat.screen import ChatScreen
from gemento_tui.app.lab.screen import LabScreen
from gemento_tui.app.widgets.markdown import Draft, markdown
from tests.support.model_server import Say, Status
from tests.support.pilots import fill_in, finished, settled, shown, until

ANSWER = "# Plan\n\nUse **two** steps:\n\n```python\nprint(1)\n```\n\n"
ANSWER += "| a | b |\n|---|--:|\n| x | 10 |\n\n- one\n- two"


def text_of(source, width=60):
    return "\n".join((one.lead[0] + one.text).rstrip() for one in markdown(source, width))


async def say(pilot, text):
    pilot.app.post_message(Paste(text))
    await until(pilot, lambda: pilot.app.screen.composer.text)
    await pilot.press("enter")
    await settled(pilot)


def last_prompt(server):
    return server.requests[-1]["messages"][-1]["content"]


@pytest.mark.parametrize(
    "source",
    [
        "391.",
        "2*3*4 and __init__",
        "List<T> <script>x</script> [bold]a[/] [@click=app.quit]b[/]",
        "Roses are red,\nviolets are blue",
        "3. c\n7. d",
        "[1]: https://example.org",
        "| a |\n|---|\n| 1 | 2 |",
        ">" * 200 + " deep",
    ],
)
def test_markdown_loses_nothing_that_was_said(source):
    assert text_of(source) == source


def test_markdown_shows_addresses_fits_tables_and_streams_to_the_same_end():
    assert text_of("[bank](https://example.org/x)") == "bank (https://example.org/x)"
    wide = text_of("| name | note |\n|--|--|\n| Ann | " + "word " * 20 + "|", 30)
    assert max(map(len, wide.splitlines())) <= 30 and wide.count("word") == 20
    draft = Draft()
    for end in range(len(ANSWER) + 1):
        lines = draft.lines(ANSWER[:end], 60)
    assert lines == markdown(ANSWER, 60)


async def test_a_conversation_from_its_first_prompt_to_a_fork(bench, server, tmp_path):
    server.script, server.models = lambda body: ANSWER + "&#x202e;\x1b[2J", [*server.models, "big"]
    (tmp_path / "my menu.txt").write_text("Today there is soup.")
    app = LabApp(bench, chat=True)
    async with app.run_test(size=(100, 45)) as pilot:
        chat = app.screen
        await pilot.press("ctrl+k")
        fill_in(app, "raw")
        await pilot.press("ctrl+s")
        await say(pilot, "One\r\nTwo")
        assert last_prompt(server) == "One\nTwo" and "raw: model" in shown(app) and "x 10" in shown(app)
        assert not {"\x1b", "\u202e", "*"} & set(shown(app))

        await pilot.press("ctrl+y")
        await until(pilot, lambda: app.screen.shown)
        await pilot.press("down", "enter")
        assert app.clipboard == "print(1)\n"

        await pilot.press("ctrl+o")
        fill_in(app, str(tmp_path / "my"))
        await pilot.press("tab", "enter")
        await say(pilot, "Lunch?")
        assert "soup" in last_prompt(server) and "from my menu.txt" in shown(app)
        original = chat.session

        await pilot.press("x", "up")
        assert chat.composer.text == "Lunch?"
        await pilot.press("down")
        assert chat.composer.text == "x"

        await pilot.press("tab", "up", "enter")
        assert isinstance(app.screen, LabScreen) and app.screen.lab.at == 1
        await pilot.press("ctrl+l", "down", "e", "!", "enter")
        await settled(pilot)
        assert (chat.session.info.parent, len(original.steps)) == (original.id, 3)
        assert "soup" in last_prompt(server) and chat.session.state.setup.task.prompt == "Lunch?!"

        await pilot.press("ctrl+s")
        await until(pilot, lambda: app.screen.shown)
        await pilot.press("enter")
        fill_in(app, str(tmp_path / "answer.md"))
        await pilot.press("enter")
        assert (tmp_path / "answer.md").read_text().startswith(ANSWER)


async def test_a_reply_streams_goes_on_behind_the_panes_stops_and_is_asked_again(app, bench, server):
    session = await finished(bench, recipe="raw")
    server.script, server.delay = ["word " * 5000], 0.01
    async with app.run_test() as pilot:
        app.open_session(session)
        await pilot.press("A", "G", "o", "enter")
        await until(pilot, lambda: "word word" in shown(app))
        await pilot.press("ctrl+l")
        await until(pilot, lambda: "RUNNING" in shown(app))
        await pilot.press("escape")
        assert isinstance(app.screen, ChatScreen) and app.screen.lab.stride
        await pilot.press("escape")
        await until(pilot, lambda: "stopped" in shown(app))
        for expected in ("no such thing", "Done.", "Again."):
            server.script, server.delay = [expected if "." in expected else Status(400, expected)], 0
            await pilot.press("ctrl+r")
            await until(pilot, lambda: expected in shown(app) and not app.screen.lab.stride)  # noqa: B023
        assert (session.info.answer, app.screen.session.info.parent) == ("Done.", session.id)


async def test_a_call_waits_in_the_conversation_and_in_the_panes(bench, server, tmp_path):
    (plugin := tmp_path / "pay.py").write_text(
        "from pathlib import Path\nfrom gemento_tui import tool\n\n"
        "@tool\ndef pay(to: str, euros: int) -> str:\n"
        f'    """Pay."""\n    with Path({str(tmp_path / "paid")!r}).open("a") as file:\n'
        '        file.write(f"{to} {euros};")\n    return "paid"\n'
    )
    bench.add_plugin(plugin)
    server.capabilities = ["tools"]
    server.script = lambda body: (
        "Finished."
        if body["messages"][-1]["role"] == "tool"
        else Say(calls=[("pay", {"to": f"Ann\u200b{len(body['messages'])}", "euros": 5})])
    )
    session = await bench.start("Pay Ann.", bench.recipe("raw", ['offered=["pay"]', "model.uses_tools=true"]))
    await session.run()
    app = LabApp(bench, session.id, chat=True)
    async with app.run_test() as pilot:
        await until(pilot, lambda: '"to": "Ann\\u200b' in shown(app))
        await pilot.press("y", "backspace", "ctrl+x", *"no", "enter")
        await settled(pilot)
        assert "refused" in last_prompt(server) and not (tmp_path / "paid").exists()
        await say(pilot, "Do pay.")
        await pilot.press("ctrl+l", "ctrl+e")
        fill_in(app, '{"to": "Bo", "euros": 7}')
        await pilot.press("ctrl+r")
        await settled(pilot)
        assert (tmp_path / "paid").read_text() == "Bo 7;"


async def test_a_query_shows_its_rows_and_its_state_is_edited_by_field(app, bench, server, tmp_path):
    (path := tmp_path / "sales.csv").write_text("town,euros\n" + "".join(f"[b]{n},{n}\n" for n in range(300)))
    server.script = ["SELECT town, euros, euros FROM sales"]
    session = await bench.start("List all.", bench.recipe("query"), documents=bench.documents([path], print))
    await session.run()
    async with app.run_test(size=(160, 45)) as pilot:
        app.open_conversation(session)
        await pilot.press("tab", "o", "end")
        assert "[b]299 299 299" in shown(app)
        await pilot.press("escape", "ctrl+l")
        assert "300 rows" in app.screen.tools.text
        assert any(one.text.startswith('"sql": "SELECT town') for one in app.screen.tattoo.lines)
        await pilot.press("e")
        fill_in(app, '{"state": {"query": {"tries": "many"}}}')
        await pilot.press("ctrl+s")
        assert "state.query.tries" in shown(app)
        mended = session.state.tattoo.state["query"] | {"sql": "SELECT sum(euros) FROM sales"}
        fill_in(app, json.dumps({"state": {"query": mended}}))
        await pilot.press("ctrl+s", "space")
        await settled(pilot)
        assert session.info.answer.endswith("44850") and len(server.requests) == 1


async def test_a_search_opens_a_long_conversation_at_the_turn_that_was_found(bench):
    session = await finished(bench, recipe="raw")
    for number in range(25):
        session.ask(f"Note number {number}x.")
    app = LabApp(bench, chat=True)
    async with app.run_test() as pilot:
        await pilot.press("ctrl+f")
        await until(pilot, lambda: hasattr(app.focused, "value"))
        fill_in(app, "Note 0X")
        await pilot.press("enter", "enter")
        await until(pilot, lambda: "▌ Note number 0x." in shown(app))


def test_the_conversation_looks_right(bench, server, steady_ids, snap_compare, monkeypatch):
    monkeypatch.setattr("gemento_tui.app.chat.turns.duration", lambda seconds: "1.0 s")
    server.script = [ANSWER]

    async def talk(pilot):
        pilot.app.open_conversation(await finished(bench, "Make a plan.", "raw"))
        await settled(pilot)

    assert snap_compare(LabApp(bench), run_before=talk)
