import itertools

import pytest

from core.model.base import Reply, ToolRequest
from core.protocols.task import SearchHit

WITH_CALCULATOR = "raw:tools=calculator"


def action(expression, tool="calculator"):
    return {"tool": tool, "arguments": {"expression": expression}}


def native(arguments, name="calculator"):
    return Reply(tool_calls=(ToolRequest(name=name, arguments=arguments),))


async def test_a_model_without_native_tools_gets_a_constrained_action(scripted):
    session = await scripted.run(WITH_CALCULATOR, [action("237*34"), {"tool": "none"}, "8058"])
    assert scripted.model.requests[0].format and not scripted.model.requests[0].tools
    assert "calculator(237*34): 8058" in scripted.model.prompts[-1]
    assert session.state.tattoo.assertions[0].status == "supported"


@pytest.mark.parametrize(
    "call",
    [
        native({"expression": "237*34"}),
        native('{"expression": "237*34"}'),
        '```json\n{"name": "calculator", "parameters": {"expression": "237*34"}}\n```',
        "<tool_call><function=calculator><parameter=expression>237*34</parameter></function></tool_call>",
    ],
)
async def test_native_calls_are_answered_in_the_conversation(scripted, call):
    session = await scripted.run(WITH_CALCULATOR, [call, "8058"], native_tools=True)
    last = scripted.model.requests[-1]
    assert last.format is None and last.tools[0].name == "calculator"
    assert (last.messages[-1].role, last.messages[-1].content) == ("tool", "8058")
    assert last.messages[-2].content == (call if isinstance(call, str) else "")
    assert (session.info.answer, session.info.calls) == ("8058", 2)


@pytest.mark.parametrize(
    ("call", "hint"),
    [(native({}, "calculater"), "Did you mean 'calculator'"), (native(None), "Call it like this")],
)
async def test_a_bad_call_comes_back_with_a_hint(scripted, call, hint):
    session = await scripted.run(WITH_CALCULATOR, [call, "Unknown."], native_tools=True)
    assert hint in scripted.model.prompts[-1]
    assert session.info.status == "finished"


async def test_hints_can_be_switched_off(scripted):
    await scripted.run(f"{WITH_CALCULATOR},error_hints=false", [native(None), "No."], native_tools=True)
    assert "Error" in scripted.model.prompts[-1] and "Call it like" not in scripted.model.prompts[-1]


async def test_an_answer_that_is_json_with_a_name_is_not_a_tool_call(scripted):
    session = await scripted.run(WITH_CALCULATOR, ['{"name": "Ada"}'], native_tools=True)
    assert session.info.answer == '{"name": "Ada"}'


async def test_a_required_tool_cannot_be_passed_over(scripted):
    script = ["I just know.", action("1+1"), {"tool": "none"}, "2"]
    session = await scripted.run(f"{WITH_CALCULATOR},require_tool=true", script, native_tools=True)
    assert "anyOf" not in scripted.model.requests[1].format
    assert (session.steps[0].tool_calls[0].result, session.info.answer) == (2, "2")


async def test_a_repeated_call_is_not_run_again(scripted):
    session = await scripted.run(WITH_CALCULATOR, [action("1+1"), action("1+1"), "2"])
    assert (len(session.steps[0].tool_calls), session.info.answer) == (1, "2")


async def test_an_endless_tool_loop_is_stopped(scripted):
    count = itertools.count()

    def script(request):
        return native({"expression": f"{next(count)}+1"}) if request.tools else "Done."

    session = await scripted.run(WITH_CALCULATOR, script, native_tools=True)
    assert [call.effect for call in session.steps[0].tool_calls] == ["", "", "", "", "over_limit"]
    assert (session.info.stop_reason, session.info.answer) == ("max_tool_calls", "Done.")
    assert "limit of 4 tool calls" in scripted.model.prompts[-1]


async def test_canned_search_is_offered_only_with_canned_results(scripted):
    await scripted.run("raw:canned_search=true", ["No."], native_tools=True)
    assert not scripted.model.requests[0].tools
    page = SearchHit(title="Fair", url="https://example.org/fair", text="It is in May.")
    await scripted.run("raw:canned_search=true", ["May."], native_tools=True, search_results=(page,))
    assert scripted.model.requests[0].tools[0].name == "web_search"


async def test_native_calls_can_be_switched_off(scripted):
    await scripted.run(f"{WITH_CALCULATOR},native_calls=false", [{"tool": "none"}, "2"], native_tools=True)
    assert scripted.model.requests[0].format and not scripted.model.requests[0].tools


BROKEN_CALLS = [Reply(malformed="unexpected end of JSON"), '<tool_call>{"name": "calculator", "argu']


@pytest.mark.parametrize("broken", BROKEN_CALLS)
async def test_an_unreadable_call_is_tried_again_with_the_reason(scripted, broken):
    script = [broken, native({"expression": "1+1"}), "2"]
    session = await scripted.run(WITH_CALCULATOR, script, native_tools=True)
    assert ["could not be read" in prompt for prompt in scripted.model.prompts] == [False, True, False]
    assert session.info.answer == "2"


@pytest.mark.parametrize("broken", BROKEN_CALLS)
async def test_calls_that_stay_unreadable_are_the_models_failure(scripted, broken):
    session = await scripted.run(WITH_CALCULATOR, [broken], native_tools=True)
    assert (session.info.status, session.info.answer, session.info.calls) == ("finished", None, 2)
    assert session.steps[0].failure == "unusable_reply"


async def test_a_call_past_the_budget_does_not_become_the_answer(scripted):
    call = '<tool_call>{"name": "calculator", "arguments": {"expression": "1+1"}}</tool_call>'
    session = await scripted.run(f"{WITH_CALCULATOR},tool_calls=1,model.retries=1", [call, call, call, "2"])
    assert "no more can be made" in scripted.model.prompts[-1] and session.info.answer == "2"


WHOLE_CALL = '{"name": "calculator", "arguments": {"expression": "1+1"}}'


@pytest.mark.parametrize("mark", ["", "<tool_call>\n"])
async def test_a_whole_call_is_run_though_the_reply_ran_on_after_it(scripted, mark):
    runaway = Reply(text=f"{mark}{WHOLE_CALL}junk{WHOLE_CALL}junk{WHOLE_CALL[:30]}", finish="length")
    session = await scripted.run(WITH_CALCULATOR, [runaway, "2"], native_tools=True)
    assert [message.content for message in scripted.model.requests[1].messages[-2:]] == [WHOLE_CALL, "2"]
    assert session.info.answer == "2" and session.steps[0].calls[0].reply.text == runaway.text


@pytest.mark.parametrize(
    ("setting", "text"),
    [("", WHOLE_CALL[:-1]), ("", '{"name": "Ada"} and so'), (",rescue_calls=false", f"{WHOLE_CALL} and so")],
)
async def test_any_other_reply_that_was_cut_off_runs_no_tool(scripted, setting, text):
    cut_off = Reply(text=text, finish="length")
    session = await scripted.run(WITH_CALCULATOR + setting, [cut_off], native_tools=True)
    assert not session.steps[0].tool_calls and session.info.answer is None


async def test_with_no_tools_on_offer_markup_is_only_text(scripted):
    session = await scripted.run("raw", ["Hermes opens a call with <tool_call>."])
    assert session.info.answer == "Hermes opens a call with <tool_call>."
