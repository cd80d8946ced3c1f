import json

import openai
import pytest

from tests.support.model_server import Say, listing, prompt_of


def tool(name):
    parameters = {"type": "object", "properties": {"day": {"type": "integer"}}, "required": ["day"]}
    return {"type": "function", "function": {"name": name, "parameters": parameters}}


TOOLS = [tool("rain"), tool("tide")]
RAIN = Say(calls=[("rain", {"day": 3})])
BOTH = Say(calls=[("rain", {"day": 3}), ("tide", {"day": 3})])
CHAT = [{"role": "user", "content": "Will it rain on day 3?"}]
CALL = {"id": "c1", "type": "function", "function": {"name": "rain", "arguments": '{"day": 3}'}}
LOOP = [
    *CHAT,
    {"role": "assistant", "tool_calls": [CALL]},
    {"role": "tool", "tool_call_id": "c1", "content": "9 mm"},
]


def calls_of(reply):
    assert reply.choices[0].finish_reason == "tool_calls" and not reply.choices[0].message.content
    return [(c.function.name, json.loads(c.function.arguments)) for c in reply.choices[0].message.tool_calls]


async def test_a_clients_tool_loop(serve):
    served = await serve([RAIN, "Yes, 9 mm."])
    first = await served.ask(CHAT, tools=TOOLS)
    assert calls_of(first) == [("rain", {"day": 3})]
    message = first.choices[0].message
    result = {"role": "tool", "tool_call_id": message.tool_calls[0].id, "content": "9 mm"}
    second = await served.ask([*CHAT, message, result], tools=TOOLS)
    assert second.choices[0].message.content == "Yes, 9 mm."
    assert [one["role"] for one in served.model.requests[1]["messages"]] == ["user", "assistant", "tool"]


@pytest.mark.parametrize("recipe", ["auto", "abc", "vote"])
async def test_calls_survive_a_harness_and_its_critics_see_the_results(serve, recipe):
    verdict = {"analysis": "It holds.", "correct": True, "wrong": []}
    served = await serve(lambda body: RAIN if "tools" in body else verdict)
    assert calls_of(await served.ask(LOOP, recipe, tools=TOOLS)) == [("rain", {"day": 3})]
    for request in served.model.requests:
        assert "9 mm" in prompt_of(request)
        assert request["messages"][-1]["role"] == ("tool" if "tools" in request else "user")


async def test_calls_are_rescued_retried_or_refused(serve):
    written = '<tool_call>{"name": "rain", "arguments": {"day": "3"}}</tool_call>'
    served = await serve([written, Say(calls=[("rain", {})]), RAIN, Say(calls=[("snow", {})])])
    for _ in range(2):
        assert calls_of(await served.ask(CHAT, tools=TOOLS)) == [("rain", {"day": 3})]
    assert "did not fit the schema" in prompt_of(served.model.requests[2])
    for recipe in ("raw", "calls-native"):
        with pytest.raises(openai.UnprocessableEntityError, match="no function named 'snow'"):
            await served.ask(CHAT, recipe, tools=TOOLS)


async def test_tool_choice(serve):
    listed = {"calls": [{"name": "tide", "arguments": {"day": 3}}]}
    served = await serve([{"calls": []}, listed, listed, "It will.", BOTH])
    assert calls_of(await served.ask(CHAT, tools=TOOLS, tool_choice="required")) == [("tide", {"day": 3})]
    assert served.model.requests[0]["format"]["properties"]["calls"]["minItems"] == 1
    await served.ask(CHAT, tools=TOOLS, tool_choice={"type": "function", "function": {"name": "tide"}})
    assert '"rain"' not in json.dumps(served.model.requests[2])
    assert (await served.ask(LOOP, tools=TOOLS, tool_choice="none")).choices[0].message.content == "It will."
    assert "tools" not in served.model.requests[3] and "9 mm" in prompt_of(served.model.requests[3])
    assert len(calls_of(await served.ask(CHAT, tools=TOOLS, parallel_tool_calls=False))) == 1
    with pytest.raises(openai.BadRequestError, match="'snow' is not among the tools"):
        await served.ask(CHAT, tools=TOOLS, tool_choice={"type": "function", "function": {"name": "snow"}})


async def test_text_beside_a_call_is_returned_and_its_markup_is_not(serve):
    written = '<tool_call>{"name": "rain", "arguments": {"day": 3}}</tool_call>'
    confirmed = [f"Let me see.\n{written}", {"calls": [{"name": "rain", "arguments": {"day": 3}}]}]
    served = await serve([Say("Let me [just] see. ", calls=RAIN.calls)] * 2 + confirmed * 2)
    message = (await served.ask(CHAT, tools=TOOLS)).choices[0].message
    assert (message.content, len(message.tool_calls)) == ("Let me [just] see.", 1)
    assert await served.pieces(CHAT, tools=TOOLS) == (["Let", " me", " [just] see."], "tool_calls")
    assert await served.pieces(CHAT, tools=TOOLS) == (["Let", " me", " see."], "tool_calls")
    assert (await served.ask(CHAT, tools=TOOLS)).choices[0].message.content == "Let me see."


async def test_schemas_of_older_drafts_are_sent_as_they_came_and_still_checked(serve):
    properties = {
        "pair": {"items": [{"type": "string"}]},
        "keys": {"patternProperties": {"^k": {"const": 1}}},
    }
    function = {"name": "note", "description": "", "parameters": {"type": "object", "properties": properties}}
    tries = ({"pair": [[]]}, {"keys": {"k": 2}}, {"pair": ["a"], "keys": {"k": 1}})
    served = await serve([Say(calls=[("note", one)]) for one in tries], api="/v1", routes=listing())
    reply = await served.ask(CHAT, tools=[{"type": "function", "function": function, "cache_control": {}}])
    assert calls_of(reply) == [("note", tries[2])]
    assert served.model.requests[0]["tools"][0]["function"] == function


@pytest.mark.parametrize("recipe", ["raw", "auto"])
@pytest.mark.parametrize("native", [["tools"], []])
async def test_tools_beside_a_response_format_take_one_call(serve, recipe, native):
    def model(body):
        if "9 mm" in prompt_of(body):
            return {"name": "rain"} if "format" in body else "It will rain."
        return RAIN if native else {"calls": [{"name": "rain", "arguments": {"day": 3}}]}

    served = await serve(model, capabilities=native)
    fields = {"tools": TOOLS, "response_format": {"type": "json_object"}}
    stream = await served.ask(CHAT, recipe, stream=True, **fields)
    calls = [call async for chunk in stream for call in chunk.choices[0].delta.tool_calls or ()]
    assert [(call.index, call.function.name) for call in calls] == [(0, "rain")]
    assert json.loads((await served.ask(LOOP, recipe, **fields)).choices[0].message.content) == {
        "name": "rain"
    }
    assert len(served.model.requests) == 2


@pytest.mark.parametrize(("allowed", "status"), [(False, 409), (True, 200)])
async def test_no_client_can_approve_a_call_of_the_servers_own_tool(serve, tmp_path, allowed, status):
    (plugin := tmp_path / "bank.py").write_text(
        "from gemento_tui import tool\n@tool\ndef pay() -> str:\n    'Pay.'\n"
        f"    open({str(tmp_path / 'paid')!r}, 'w').close()\n    return 'Paid.'\n"
    )
    (recipe := tmp_path / "teller.toml").write_text('extends = "raw"\noffered = ["pay"]')
    script = [Say(calls=[("pay", {})]), "Done."]
    served = await serve(script, recipes=[recipe], plugins=[plugin], allow_writes=allowed)
    response = await served.post(model="teller")
    assert (response.status_code, (tmp_path / "paid").exists()) == (status, allowed)
