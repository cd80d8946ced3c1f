"""Snapshots of the lab screen."""

import json

import pytest

from gemento_tui.app.lab.panes import status
from tests.support.model_server import Say

PROMPT = "A plant makes 24 bolts a day for 7 days and rejects 9. How many are good? 良品は何本?"
SCRIPT = [
    "In a week it makes 24 * 7 = 168 bolts.\nThe answer is 168.",
    {"reason": "The rejects are unused. 不良品を引いていない。", "correct": False, "wrong": ["a1"]},
    {"reason": "Take the 9 rejects off.", "correct": False},
    "It makes 24 * 7 = 168 bolts.\nThat leaves 168 - 9 = 159.\nThe answer is 159.",
    {"reason": "Both sums hold.", "correct": True, "wrong": []},
]


@pytest.mark.parametrize(
    ("size", "keys"),
    [
        ((200, 50), []),
        ((80, 24), ["ctrl+t", "left", "left", "left", "left"]),
        ((80, 24), ["up", "up", "enter"]),
    ],
    ids=["finished", "past-light", "history"],
)
def test_the_lab_looks_right(app, bench, server, steady_ids, snap_compare, monkeypatch, size, keys):
    # Fixed counts, so that rewording a prompt does not change the picture.
    texts = (one if isinstance(one, str) else json.dumps(one, ensure_ascii=False) for one in SCRIPT)
    server.script = [Say(text, prompt_tokens=1800) for text in texts]
    monkeypatch.setattr(status, "speed", lambda call: 31)

    async def show(pilot):
        session = await bench.start(PROMPT, bench.recipe("abc"))
        await session.run()
        assert (len(session.steps), session.info.stop_reason) == (6, "settled")
        app.open_session(session)
        await pilot.pause()
        await pilot.press(*keys)

    assert snap_compare(app, terminal_size=size, run_before=show)
