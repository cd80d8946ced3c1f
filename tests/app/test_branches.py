import pytest
from textual.widgets import Input

from core.basics.errors import InputError
from core.session.what_if import Continuation, WhatIf, agrees_with, summarise
from gemento_tui.app.branches.compare import CompareScreen
from gemento_tui.app.branches.fork import ForkScreen
from gemento_tui.app.branches.tree import TreeScreen
from gemento_tui.app.branches.what_if import WhatIfScreen
from tasksets.catalog import find_case
from tests.support.model_server import STALL, Status, prompt_of
from tests.support.pilots import fill_in, finished, settled, shown, until


def needs_the_hint(body):
    if body.get("format"):
        return {"reason": "Fine.", "correct": True, "wrong": []}
    return "The answer is 42." if "Multiply" in prompt_of(body) else "The answer is 13."


@pytest.fixture
def task(server, tmp_path):
    server.script = needs_the_hint
    (tmp_path / "tasks.csv").write_text("prompt,answer\nSix sevens?,42\n")
    return find_case(f"{tmp_path / 'tasks.csv'}:1")


async def add_hint(pilot, screen, **fields):
    await pilot.app.push_screen(screen)
    await pilot.pause()
    await pilot.press("a")
    fill_in(pilot.app, "Multiply.")
    await pilot.press("enter")
    for name, value in fields.items():
        screen.query_one(f"#{name}", Input).value = value


async def family(bench, task):
    root = await finished(bench, task)
    hinted = root.fork(0, tattoo=root.state_at(0).tattoo.add("Multiply.", "human"))
    await hinted.run()
    hinted.fork(2, seed=4)
    root.fork(1, settings=["loops=2"])
    for info in bench.store.search():
        bench.store.update(info.id, seconds=3, prompt_tokens=100 * info.calls)
    return bench.open(root.id)


async def test_a_fork_takes_the_edit_settings_and_seed_after_an_error(app, bench):
    parent = await finished(bench)
    async with app.run_test() as pilot:
        await add_hint(pilot, ForkScreen(parent, 1), seed="7", settings="loops=0")
        await pilot.press("ctrl+s")
        assert "budget.loops" in shown(app) and len(bench.store.search()) == 1
        app.screen.query_one("#settings", Input).value = "loops=2"
        await pilot.press("ctrl+s")
        child = app.screen.session
        assert (child.info.parent, child.setup.seed, child.setup.recipe.budget.loops) == (parent.id, 7, 2)
        assert [step.role for step in child.steps] == ["proposer", "edit"]


async def test_the_tree_compares_and_opens_branches(app, bench, task):
    root = await family(bench, task)
    async with app.run_test(size=(120, 30)) as pilot:
        await app.push_screen(TreeScreen(root))
        await settled(pilot)
        assert all(text in shown(app) for text in ("✗ score 0", "✓ score 1", "step 2: seed 4"))
        await pilot.press("down", "down", "down", "c")
        assert "They part after step 1" in shown(app) and "budget.loops 8 budget.loops 2" in shown(app)
        await pilot.press("escape", "enter")
        assert app.screen.session.info.forked_at == 1


async def test_what_if_runs_both_sides_on_shared_seeds(app, bench, task):
    session = await finished(bench, task, "loop:loops=1")
    async with app.run_test() as pilot:
        await add_hint(pilot, WhatIfScreen(session, 0), seeds="6")
        await pilot.press("ctrl+r")
        await settled(pilot)
        assert all(text in shown(app) for text in ("0% 0/6 (0–39%)", "100% 6/6 (61–100%)", "The edit helps"))
        assert sorted(fork.seed for fork in bench.store.search(parent=session.id)) == sorted(
            [*range(1, 7)] * 2
        )
        await pilot.press("enter")
        assert isinstance(app.screen, CompareScreen)


async def test_what_if_needs_an_answer_counts_errors_apart_and_stops(app, bench, server):
    session = await finished(bench, recipe="loop:loops=1")
    async with app.run_test() as pilot:
        await add_hint(pilot, WhatIfScreen(session, 0))
        await pilot.press("ctrl+r")
        assert "no gold answer" in shown(app)
        app.screen.query_one("#expected", Input).value = "42.0"
        server.script = [Status(400, "broken")]
        await pilot.press("ctrl+r")
        await settled(pilot)
        assert "4 errors in a row" in shown(app)
        assert "left out: 2 unedited, 2 edited" in str(app.screen.query_one("#sentence").content)
        server.requests.clear()
        server.script = ["The answer is 42.", "The answer is 42.", STALL]
        await pilot.press("ctrl+r")
        await until(pilot, lambda: len(server.requests) == 3)
        await pilot.press("escape")
        await settled(pilot)
        assert "Stopped early" in shown(app) and shown(app).count("100% 1/1") == 2
        await pilot.press("ctrl+r")
        await until(pilot, lambda: len(server.requests) == 4)


@pytest.mark.parametrize(
    ("recipe", "at", "complaint"), [("raw:temperature=0", 0, "temperature 0"), ("raw", 1, "had ended")]
)
async def test_what_if_refuses_continuations_that_cannot_vary(bench, recipe, at, complaint):
    session = await finished(bench, recipe=recipe)
    with pytest.raises(InputError, match=complaint):
        WhatIf(session, at, session.state.tattoo.add("Multiply.", "human"), 5, agrees_with("42"))


@pytest.mark.parametrize(
    ("pairs", "start", "p"),
    [
        (["fs"] * 5, "No clear effect", 0.0625),
        (["sf"] * 6 + ["ss"], "The edit hurts", 0.03125),
        (["fs"] * 5 + ["es"], "No clear effect", 0.0625),
        (["ss", "ff"], "On 2 seeds, the edit never", 1),
        (["es"], "No seed has finished", 1),
    ],
)
def test_the_sentence_claims_no_more_than_the_pairs_show(pairs, start, p):
    outcomes = {"s": "success", "f": "failure", "e": "error"}
    finding = summarise(
        [
            Continuation("a", bool(side), seed, outcomes[letter])
            for seed, pair in enumerate(pairs)
            for side, letter in enumerate(pair)
        ]
    )
    assert finding.sentence.startswith(start) and finding.p == p


@pytest.mark.parametrize("keys", [(), ("down", "c")], ids=["tree", "compare"])
def test_branches_look_right(app, bench, task, steady_ids, snap_compare, keys):
    async def fill(pilot):
        await app.push_screen(TreeScreen(await family(bench, task)))
        await settled(pilot)
        await pilot.press(*keys)

    assert snap_compare(app, run_before=fill)


async def test_the_lab_leads_to_what_if_by_mouse_and_leaving_pauses_it(app, bench, server, task):
    session = await finished(bench, task)
    server.requests.clear()
    server.script = [STALL]
    async with app.run_test() as pilot:
        app.open_session(session)
        await pilot.pause()
        await pilot.press("w")
        await pilot.click("#add")
        await pilot.press("x", "enter")
        await pilot.click("Button.-primary")
        await until(pilot, lambda: server.requests)
        await pilot.press("H")
        await settled(pilot)
        (fork,) = bench.store.search(parent=session.id)
        with bench.store.claim(fork.id):
            assert (fork.status, fork.forked_at) == ("paused", 2)
