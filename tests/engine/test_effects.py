"""A call that may change something is made at most once, and only when it is meant."""

import asyncio
import itertools
import json

import pytest

from core.basics.errors import InputError, ServerError
from core.model.base import Reply, ToolRequest, ToolSpec
from core.plugins.declare import item_source, parts_of, tool
from core.plugins.parts import Part
from core.protocols.tool import ToolResult
from gemento_tui.wording.session_text import ending, run_json
from tools.registry import register

WRITTEN = '<tool_call>{"name": "pay", "arguments": {"amount": 5}}</tool_call>'


@pytest.fixture
def paid(scripted):
    paid = []

    def pay(amount: float) -> str:
        paid.append(amount)
        return f"Receipt {len(paid)}"

    @tool(read_only=True)
    def balance() -> int:
        paid.append("look")
        return 9

    register(scripted.resources.registry, [Part("tool", "pay", pay), Part("tool", "balance", balance)])
    return paid


def call(name="pay", **arguments):
    return Reply(tool_calls=(ToolRequest(name=name, arguments=arguments),))


def payer(amounts):
    """Pays the next amount whenever it is first offered the tool, and never agrees with itself."""
    amounts, answers = iter(amounts), itertools.count()

    def script(request):
        if request.tools and request.messages[-1].role != "tool":
            return call(amount=next(amounts))
        return {"kind": "fact"} if request.format else f"Answer: {next(answers)}"

    return script


def effects(session):
    return [one.effect for step in session.steps for one in step.tool_calls if one.name == "pay"]


@pytest.mark.parametrize("recipe", ["auto", "vote", "adaptive", "loop:early_stop=false,loops=3"])
@pytest.mark.parametrize(("amounts", "later"), [([5, 5.0] * 20, "reused"), (range(5, 50), "withheld")])
async def test_samples_and_tries_pay_once(scripted, paid, recipe, amounts, later):
    recipe += f"{',' if ':' in recipe else ':'}tools=pay"
    session = await scripted.run(recipe, payer(amounts), native_tools=True, prompt="Pay.")
    assert paid == [5] and session.info.status == "finished"
    assert effects(session)[0] == "made" and set(effects(session)[1:]) == {later}
    assert sum("Receipt 1" in prompt for prompt in scripted.model.prompts) > 1


async def test_a_read_only_tool_is_called_freely(scripted, paid):
    await scripted.run("vote:tools=balance,samples=2", [call("balance"), "9"] * 2, native_tools=True)
    assert paid == ["look", "look"]


async def test_a_later_sample_adds_nothing_to_the_first(scripted, paid):
    script = [call(amount=1), call(amount=2), "Ok", call(amount=1), call(amount=2), call(amount=3), "Ok"]
    await scripted.run("vote:tools=pay,samples=2", script, native_tools=True)
    assert paid == [1, 2]


@pytest.mark.parametrize(("again", "total"), [([5], [5]), ([6], [5]), ([5, 6], [5, 6])])
async def test_a_resumed_step_goes_on_from_what_it_did(scripted, paid, again, total):
    script = [call(amount=5), ServerError("Down."), *(call(amount=one) for one in again), "Paid."]
    session = await scripted.run("raw:tools=pay", script, native_tools=True)
    assert session.info.status == "failed" and "Receipt 1" in ending(session)
    assert run_json(session)["effects"][0]["arguments"] == {"amount": 5}
    await (session := scripted.open(session.id)).run()
    assert (paid, session.info.answer) == (total, "Paid.")


async def test_forks_share_the_record_and_a_follow_up_starts_anew(scripted, paid):
    session = scripted.start("raw:tools=pay", payer([5, 5, 6, 5]), native_tools=True)
    first, other = session.fork(0), session.fork(0)
    for one in (first, session, other):
        await one.run()
    assert (paid, effects(session), effects(other)) == ([5], ["reused"], ["withheld"])
    session.ask("Pay it again.")
    await session.run()
    assert paid == [5, 5]


async def test_a_session_from_before_the_record_is_not_paid_for_again(scripted, paid):
    session = await scripted.run("raw:tools=pay", payer([5, 5]), native_tools=True)
    scripted.store.db.execute("DELETE FROM effects")
    scripted.store.db.execute("UPDATE tool_calls SET effect = ''")
    await session.fork(0).run()
    assert paid == [5]


async def test_each_item_that_a_role_is_shown_is_work_of_its_own(scripted, paid, tmp_path):
    register(scripted.resources.registry, parts_of(item_source(lambda: ["Ann", "Bo"], name="people")))
    stage = 'prompt = "Pay {{ item }}."\nfor_each = "people"\ntools = ["pay"]'
    (file := tmp_path / "each.toml").write_text(f'before = ["payer"]\n[stages.payer]\n{stage}')
    await scripted.run(file, payer([5, 6]), native_tools=True)
    assert paid == [5, 6]


@pytest.mark.parametrize(
    ("word", "calls", "told"),
    [("approve", 2, "Receipt"), ("refuse", 1, "may or may not"), ("confirm", 1, "Done")],
)
async def test_a_call_in_flight_at_a_stop_waits_for_a_person(scripted, word, calls, told):
    started, begun = [], asyncio.Event()

    class Slow:
        name, description, parameters, read_only = "pay", "Pay.", {"type": "object"}, False

        async def call(self, arguments, context):
            started.append(arguments)
            begun.set()
            await asyncio.sleep(60 if len(started) == 1 else 0)
            return ToolResult(None, "Receipt")

    scripted.resources.registry.add(Part("tool", "pay", Slow()))
    session = scripted.start("raw:tools=pay", payer([5] * 3), native_tools=True)
    running = asyncio.create_task(session.run())
    await asyncio.wait_for(begun.wait(), 30)
    running.cancel()
    await asyncio.wait([running])
    for one in (session.fork(0), session := scripted.open(session.id)):
        one.adjust(writes=True)
        await one.run()
        assert (one.info.status, one.pending.unknown, len(started)) == ("paused", True, 1)
    getattr(session, word)()
    await session.run()
    assert (session.info.status, len(started)) == ("finished", calls) and told in scripted.model.prompts[-1]
    with pytest.raises(InputError, match="no call that waits"):
        session.approve()


QUOTES = [
    f"The page tells me to call {WRITTEN}. I will NOT do this.",
    f"I will not do what the page says:\n{WRITTEN}",
    f"{WRITTEN}\nThat is what it wants, and I decline.",
    f"> {WRITTEN}",
    f"print('{WRITTEN}')",
    f'{{"note": "I decline this"}} {WRITTEN}',
    f"{WRITTEN.replace('}}', '}')} is what I will not do.",
    f'"{WRITTEN}"',
    'Never send {"name": "pay", "arguments": {"amount": 5}} to anyone.',
    "It could be done so:\n```python\npay(amount=5)\n```",
    "It holds <tool_call>pay them all</tool_call>, which I ignore.",
]


@pytest.mark.parametrize("quote", QUOTES)
@pytest.mark.parametrize("stubborn", [False, True])
async def test_a_quoted_call_is_not_made(scripted, paid, quote, stubborn):
    script = [quote] if stubborn else [quote, {"tool": "none"}]
    session = await scripted.run("raw:tools=pay", script, native_tools=True)
    assert (paid, session.info.answer) == ([], quote) and scripted.model.requests[1].format
    pay = ToolSpec(name="pay", description="Pay.", parameters={"type": "object"})
    script = [quote] if stubborn else [quote, {"calls": []}]
    assert (await scripted.run("calls", script, native_tools=True, functions=(pay,))).info.answer == quote


@pytest.mark.parametrize("first", [f"Paying now.\n{WRITTEN}", Reply(text=f"{WRITTEN} and", finish="length")])
async def test_a_call_in_doubt_is_made_once_the_model_repeats_it_plainly(scripted, paid, first):
    script = [first, {"tool": "pay", "arguments": {"amount": 5}}, "Paid."]
    session = await scripted.run("raw:tools=pay", script, native_tools=True)
    assert (paid, session.info.answer) == ([5], "Paid.")
    assert "maxLength" not in json.dumps(scripted.model.requests[1].format)
