from textual.widgets import Input, TextArea

from gemento_tui.app.app import LabApp
from tests.support.pilots import fill_in, settled, shown, until


def last_prompt(server):
    return " | ".join(message["content"] for message in server.requests[-1]["messages"])


async def test_the_app_asks_corrects_shows_what_was_left_out_and_starts_from_a_memory(server, bench):
    session = await bench.start("The code is [/x] 4821.", bench.recipe("raw"))
    await session.run()
    app = LabApp(bench, session.id)

    async def enter(key, text):
        await pilot.press(key)
        fill_in(app, text)
        await pilot.press("enter")
        await pilot.pause()

    async with app.run_test(size=(120, 40)) as pilot:
        await pilot.press("M")
        await enter("c", "The code is 7733.")
        await enter("r", "home")
        assert "Memory home (2)" in shown(app) and "superseded by m2" in shown(app)
        await pilot.press("escape")
        await enter("A", "The code?")
        await until(pilot, lambda: len(server.requests) == 2)
        await settled(pilot)
        await pilot.press("ctrl+l")
        assert last_prompt(server) == "The code is 7733.\n\nThe code?" and "your follow-up" in shown(app)
        await pilot.press("i", "down")
        assert "(superseded by m2) The code is [/x] 4821." in shown(app)
        await pilot.press("escape", "home", "end", "M", "end", "x", "y", "escape", "ctrl+l")
        await until(pilot, lambda: "4821" in shown(app))
        assert "The code?" not in shown(app)
        await pilot.press("ctrl+l", "ctrl+n")
        app.screen.query_one(TextArea).text = "Say the code again."
        app.screen.query_one("#memory", Input).value = "home"
        await pilot.press("ctrl+r")
        await until(pilot, lambda: len(server.requests) > 2)
        assert "7733" in last_prompt(server)
