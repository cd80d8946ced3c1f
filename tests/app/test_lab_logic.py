"""Breakpoints, quick edits and the command, without a screen."""

import pytest

from core.basics.errors import InputError
from core.session import quick_edits
from core.session.breakpoints import Breakpoints
from gemento_tui.cli.main import invoke
from tests.support.model_server import Say

WORK = "6 * 7 = 41.\nThe answer is 41."
YES = {"reason": "Fine.", "correct": True}
NO = {"reason": "Off.", "correct": False, "wrong": ["a1"]}


@pytest.mark.parametrize(
    ("event", "script", "steps"),
    [
        ("answer_changed", [WORK], 1),
        ("refuted", [WORK, NO], 2),
        ("unusable_reply", [WORK, "no JSON", YES], 2),
        ("finishing", [WORK, YES], 2),
        ("tool_error", [Say(calls=[("calculator", {"expression": "1/0"})]), WORK], 1),
    ],
)
async def test_each_event_pauses_where_it_happens(bench, server, event, script, steps):
    server.script, server.capabilities = script, ["tools"]
    session = await bench.start("What is 6 * 7?", bench.recipe("abc", ['tools=["calculator"]']))
    breakpoints = Breakpoints(events=frozenset([event]))
    await session.run(until=lambda session: bool(breakpoints.hit(session)))
    await bench.aclose()
    assert (len(session.steps), session.info.status) == (steps, "paused")


async def test_undo_walks_back_through_edits_and_no_further(bench):
    session = await bench.start("What is 6 * 7?", bench.recipe("abc"))
    for text in ("one", "two"):
        session.edit(quick_edits.add(session.state.tattoo, text))
    for left in (["one"], []):
        session.edit(quick_edits.undo(session, len(session.steps)))
        assert [assertion.text for assertion in session.state.tattoo.assertions] == left
    with pytest.raises(InputError, match="no edit to undo"):
        quick_edits.undo(session, len(session.steps))


@pytest.mark.parametrize(
    ("text", "wrong"),
    [("3 * 3 = 9.", "3 * 3 = 1."), ("10 cm", "11 cm"), ("Ann won", "It is not true that: Ann won")],
)
def test_a_planted_error_is_close_to_the_truth(text, wrong):
    assert quick_edits.falsified(text) == wrong


def test_a_bad_session_id_is_refused_before_the_app_starts(server, capsys):
    assert invoke(["open", "nothing", "--host", server.url]) == 2
    assert "nothing" in capsys.readouterr().err
