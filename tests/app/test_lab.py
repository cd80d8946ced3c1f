"""The lab screen, driven by keys as a person would."""

import asyncio
import json
from contextlib import asynccontextmanager

import pytest
from textual.widgets import Static, TextArea

from core.events.kinds import CallStarted, StepStarted, Token
from gemento_tui.app.app import LabApp
from gemento_tui.app.lab.modals.inspector import Inspector
from gemento_tui.app.lab.screen import LabScreen
from tasksets.catalog import find_case
from tests.app.conftest import agreeable
from tests.support.model_server import OVERFLOW, Say, Status, prompt_of
from tests.support.pilots import fill_in

HOSTILE = "[/INST] [@click=app.quit]x[/] \x1b[31m $error \u202e 日本語"


def doubting(body):
    if body.get("format"):
        return {"reason": "The sum is off.", "correct": False, "wrong": ["a1"]}
    return "6 * 7 = 41.\nThe answer is 41."


class User:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    @property
    def screen(self):
        return next(one for one in reversed(self.app.screen_stack) if isinstance(one, LabScreen))

    @property
    def roles(self):
        return [step.role for step in self.screen.session.steps]

    @property
    def tattoo(self):
        return self.screen.session.state.tattoo

    @property
    def notices(self):
        return " ".join(notice.message for notice in self.app._notifications)

    def pane(self, name):
        return self.screen.transcripts.panes[name].text

    async def until(self, condition):
        async with asyncio.timeout(20):
            while not condition():
                await asyncio.sleep(0.02)

    async def press(self, *keys):
        """Press each key, and wait for any run that it starts."""
        for key in keys:
            await self.pilot.press(key)
            await self.until(lambda: self.screen.lab.stride is None)

    async def answer(self, key, text):
        await self.pilot.press(key)
        fill_in(self.app, text)
        await self.press("enter")


@pytest.fixture
def lab(bench):
    @asynccontextmanager
    async def opened(work="What is 6 * 7?", recipe="abc", settings=(), steps=0, size=(120, 30), **columns):
        session = await bench.start(work, bench.recipe(recipe, settings), **columns)
        await session.run(steps=steps)
        async with LabApp(bench, session.id).run_test(size=size) as pilot:
            await pilot.pause()
            yield User(pilot)

    return opened


async def test_step_loop_and_run(lab, server):
    server.script = doubting
    async with lab() as user:
        await user.press("n")
        assert user.roles == ["proposer"]
        assert "6 * 7 = 41" in user.pane("proposer")
        await user.press("l")
        assert user.roles == ["proposer", "critic", "judge"]
        assert "The sum is off." in user.pane("critic") and "{" not in user.pane("critic")
        server.script = agreeable
        await user.press("space")
        assert "42" in str(user.screen.banner.content)
        assert "settled" in user.screen.banner.border_title


async def test_a_stream_shows_and_can_be_cancelled(lab, server):
    server.script = [Say("Half a thought", end="stall")]
    async with lab() as user:
        await user.pilot.press("n")
        await user.until(lambda: "Half a thought" in user.pane("proposer"))
        await user.pilot.press("a")
        assert "still going" in user.notices
        await user.press("k")
        assert (user.roles, user.screen.lab.mode) == ([], "paused")
        assert "Half a thought" not in user.pane("proposer")


async def test_a_decision_streams_as_prose(lab, server):
    async with lab(steps=1) as user:
        server.script = [Say('{"reason": "It is \\"fine', end="stall")]
        await user.pilot.press("n")
        await user.until(lambda: 'It is "fine' in user.pane("critic"))
        assert "deciding" in user.pane("critic") and "{" not in user.pane("critic")


async def test_pause_keeps_the_step_in_flight(lab, server):
    async with lab() as user:
        server.script = [Say("It is 42.", wait=1.5)]
        await user.pilot.press("space")
        await user.press("space")
        assert user.roles == ["proposer"]


async def test_quitting_in_mid_call_leaves_the_session_paused(lab, server, bench):
    server.script = [Say("Half", end="stall")]
    async with lab() as user:
        await user.pilot.press("n")
        await user.until(lambda: "Half" in user.pane("proposer"))
        key = user.screen.session.id
        await user.pilot.press("q")
    server.script = agreeable
    async with type(bench)(bench.settings) as again:
        session = again.open(key)
        assert (session.info.status, session.steps) == ("paused", [])
        await session.run()
        assert session.info.status == "finished"


async def test_an_invalid_edit_keeps_its_text_and_a_valid_one_reaches_the_next_role(lab, server):
    async with lab(steps=1) as user:
        await user.press("e")
        area = user.app.screen.query_one(TextArea)
        area.text = bad = json.dumps({"assertions": [{"text": "x", "status": "maybe"}]})
        await user.press("ctrl+s")
        assert "assertions[0].status" in str(user.app.screen.query_one("#note", Static).content)
        assert area.text == bad
        area.text = json.dumps({"assertions": [{"text": "Seven sixes make 48."}]})
        await user.press("ctrl+s", "n")
        assert user.roles == ["proposer", "edit", "critic"]
        assert "Seven sixes make 48." in prompt_of(server.requests[-1])


async def test_quick_edits_and_undo(lab):
    async with lab(steps=1) as user:
        await user.answer("a", "Six is even.")
        await user.answer("d", "Check the sum.")
        await user.press("up", "P", "x")
        first, added = user.tattoo.assertions
        assert (first.pinned, first.status, added.text) == (True, "refuted", "Six is even.")
        assert user.tattoo.directive == "Check the sum."
        await user.press("u", "u", "u")
        assert (user.tattoo.assertions[0].pinned, user.tattoo.directive) == (False, "")
        await user.press("exclamation_mark", "enter")
        assert "6 * 7 = 43" in user.tattoo.assertions[0].text
        await user.answer("c", "")
        assert "needs some text" in str(user.app.screen.query_one("Problem", Static).content)


async def test_the_past_is_shown_and_editing_it_forks(lab):
    async with lab(steps=3) as user:
        parent = user.screen
        await user.press("left", "left")
        assert "right" not in user.pane("critic")
        assert json.loads(parent.tattoo.text)["phase"] == "verify"
        await user.answer("a", "Another thought.")
        assert (user.screen.session.info.parent, user.roles) == (parent.session.id, ["proposer", "edit"])
        await user.press("escape", "end")
        assert user.screen is parent and len(user.roles) == 3
        await user.answer("g", "2")
        assert parent.lab.at == 2
        await user.pilot.click(parent.timeline, offset=(4, 1))
        assert parent.lab.at == 0


async def test_rerolls_take_new_seeds_and_do_not_pile_up(lab, server):
    async with lab(steps=1) as user:
        for made in range(2, 6):
            await user.press("R")
            await user.until(lambda made=made: len(server.requests) == made and user.roles == ["proposer"])
        seeds = [request["options"]["seed"] for request in server.requests]
        assert len(set(seeds)) == 5
        assert sum(isinstance(screen, LabScreen) for screen in user.app.screen_stack) == 3


async def test_a_breakpoint_pauses_a_run(lab):
    async with lab() as user:
        await user.press("B", "down", "down", "space", "escape", "space")
        assert user.roles == ["proposer", "critic"]
        assert "before judge" in str(user.screen.banner.content)


async def test_the_inspector_shows_and_copies_what_was_sent(lab, server):
    async with lab(steps=1) as user:
        await user.press("p")
        await user.until(lambda: isinstance(user.app.screen, Inspector))
        await user.press("y")
        foreseen = json.loads(user.app.clipboard)
        await user.press("escape", "n", "i", "down", "y")
        assert json.loads(user.app.clipboard) == foreseen == server.requests[-1]["messages"]


async def test_an_assertion_names_who_made_and_challenged_it(lab, server):
    server.script = doubting
    async with lab(steps=2) as user:
        await user.press("enter")
        assert "proposer made it" in user.app.screen.page.text
        assert "critic changed it: status → refuted" in user.app.screen.page.text


async def test_a_dead_server_and_an_overflow_can_be_retried(lab, server):
    server.script = [Status(503)]
    async with lab() as user:
        await user.press("n")
        assert "Press r" in str(user.screen.banner.content)
        server.script = [OVERFLOW]
        await user.press("r")
        server.script = agreeable
        await user.press("r", "enter")
        assert user.roles == ["proposer"] and not user.screen.banner.display
        assert server.requests[-1]["options"]["num_ctx"] == 16384


async def test_a_finished_task_shows_its_score(lab):
    async with lab(find_case("quick:1"), "raw", steps=1) as user:
        assert "Score 0: " in str(user.screen.banner.content)


async def test_a_trial_is_followed_live_and_forked_for_an_edit(lab, bench):
    async with lab(batch="b1") as user:
        key = user.screen.session.id
        for event in (StepStarted(1, "proposer", 1), CallStarted(), Token("Streaming")):
            user.app.feeds[key](event)
        await user.until(lambda: "Streaming" in user.pane("proposer"))
        await bench.open(key).run(steps=2)
        await user.until(lambda: "right" in user.pane("critic"))
        await user.press("x")
        assert (user.screen.session.info.parent, user.screen.session.info.batch) == (key, None)


async def test_panes_follow_the_recipe_and_become_tabs(lab):
    async with lab(recipe="pevr-no-plan", size=(80, 24), steps=2) as user:
        panes = user.screen.transcripts.panes
        assert [name for name, pane in panes.items() if pane.display] == ["verifier"]
        assert "planner" not in panes and not user.screen.tools.display
        await user.pilot.click(panes["verifier"], offset=(6, 0))
        await user.press("m")
        assert panes["executor"].outer_size.width == 80


async def test_stages_that_cannot_run_take_no_room(lab):
    async with lab(recipe="auto") as user:
        assert [*user.screen.transcripts.panes] == ["proposer"]
        await user.press("n", "n")
        assert "critic" in user.screen.transcripts.panes and "reader" not in user.screen.transcripts.panes


async def test_a_transcript_stays_where_the_user_scrolled(lab, server):
    server.script, server.delay = [Say("line\nmore\nagain\n" * 100 + "last", end="stall")], 0.01
    async with lab() as user:
        pane = user.screen.transcripts.panes["proposer"]
        await user.pilot.press("n", "tab")
        await user.until(lambda: pane.scroll_y > 5)
        await user.pilot.press("up", "up")
        await user.pilot.wait_for_animation()
        held = pane.scroll_y
        await user.until(lambda: "last" in pane.text)
        assert pane.scroll_y == held < pane.max_scroll_y


async def test_hostile_text_stays_text(lab, server):
    server.script = [f"1 + 1 = 2 {HOSTILE}"]
    async with lab(HOSTILE, "loop", steps=2, title=HOSTILE) as user:
        for key in ("i", "enter", "c", "e"):
            await user.press(key)
            picture = user.app.export_screenshot()
            assert "[/INST]" in picture and "\x1b" not in picture and "\u202e" not in picture
            await user.press("escape")


async def test_escape_from_a_named_session_goes_home(lab):
    async with lab() as user:
        await user.pilot.press("escape", "escape")
        assert user.app.screen_stack[1:] == [user.app.home]


async def test_every_key_is_in_the_palette_and_the_help(lab):
    async with lab() as user:
        commands = {command.title: command for command in user.app.get_system_commands(user.screen)}
        assert {"Step", "Plant an error", "Re-roll", "Sessions", "Theme", "Quit"} <= commands.keys()
        await commands["Step"].callback()
        await user.until(lambda: user.roles == ["proposer"])
        await user.press("question_mark")
        assert "Run&#160;the&#160;next&#160;role" in user.app.export_screenshot()
