import pytest

from core.basics.errors import ServerError
from core.model.base import Message, ToolRequest, ToolSpec
from core.model.faults import ToolsRefusedError
from tests.support.model_server import MODEL, Say, Status, events, listing

TOOL = ToolSpec(name="math.factorial", description="n!", parameters={"type": "object"})


def llama_cpp(**props):
    return listing("/models/any.gguf", owned_by="llamacpp") | {"/props": props}


@pytest.mark.parametrize(
    ("routes", "tools"),
    [
        (llama_cpp(chat_template_caps={"supports_tools": True}), True),
        (llama_cpp(chat_template="{% if tools %}", chat_template_caps={"supports_tools": False}), True),
        (llama_cpp(chat_template="{{ messages }}", chat_template_caps={"supports_tools": False}), False),
        (llama_cpp() | {"/props": Status(403)}, True),
        (listing(owned_by="vllm"), True),
        (listing(owned_by="organization_owner"), True),
        (listing(supported_parameters=["tools"]), True),
        (listing(supported_parameters=["seed"]), False),
    ],
)
async def test_native_calls_are_found_on_each_server(link, routes, tools):
    assert (await link("/v1", routes=routes).client.describe(MODEL)).tools is tools


@pytest.mark.parametrize("name", ["someone/tuned:2b", "hf.co/someone/tuned:Q4_0"])
async def test_ollama_is_known_by_a_model_with_a_namespace(link, name):
    routes = {"/v1/models": {"data": [{"id": name, "owned_by": "someone"}]}}
    one = link("/v1", models=[name], capabilities=["thinking"], routes=routes)
    info = await one.client.describe(name)
    assert (info.tools, info.thinking, info.context) == (False, True, 32768)


async def test_a_hosted_model_with_a_namespace_is_not_taken_for_ollamas(link):
    routes = listing("maker/big", owned_by="maker") | {"/api/show": Status(401)}
    assert (await link("/v1", routes=routes).client.describe("maker/big")).tools


async def test_llama_cpp_may_make_several_calls(link):
    one = link("/v1", routes=llama_cpp())
    await one.ask(tools=(TOOL,))
    assert one.server.requests[0]["parallel_tool_calls"] is True


@pytest.mark.parametrize(
    "refusal",
    [
        Status(500, "tools param requires --jinja flag"),
        Status(400, '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set'),
        Status(400, "scripted:1b does not support tools"),
        Status(404, "No endpoints found that support tool use."),
    ],
)
async def test_a_server_that_refuses_tools_is_described_anew(link, refusal):
    one = link("/v1", refusal, routes=listing())
    with pytest.raises(ToolsRefusedError):
        await one.ask(tools=(TOOL,))
    assert len(one.server.requests) == 1
    assert not (await one.client.describe(MODEL)).tools


async def test_one_bad_tool_turns_nothing_off(link):
    refusal = Status(400, "Invalid schema for function 'f': 'temperature' has a type no tool supports")
    one = link("/v1", refusal, "OK", routes=listing())
    with pytest.raises(ServerError, match="Invalid schema"):
        await one.ask(tools=(TOOL,))
    assert (await one.client.describe(MODEL)).tools
    assert (await one.ask()).left_out == ()


async def test_a_name_is_changed_only_for_a_server_that_refuses_it(link):
    refusal = Status(400, "Invalid 'tools[0].function.name': string does not match pattern.")
    one = link("/v1", refusal, Say(calls=[("math_factorial_2", {}), ("math_factorial", {})]))
    earlier = Message(role="assistant", content="", tool_calls=(ToolRequest(name=TOOL.name),))
    reply = await one.ask(messages=(earlier,), tools=(TOOL, TOOL.replace(name="math_factorial")))
    first, second = ([tool["function"]["name"] for tool in body["tools"]] for body in one.server.requests)
    assert (first, second) == (["math.factorial", "math_factorial"], ["math_factorial_2", "math_factorial"])
    assert one.server.requests[1]["messages"][0]["tool_calls"][0]["function"]["name"] == "math_factorial_2"
    assert [call.name for call in reply.tool_calls] == first


NESTED = {
    "type": "object",
    "$defs": {"Stop": {"type": "object", "properties": {"next": {"$ref": "#/$defs/Stop"}}}},
    "properties": {
        "route": {"type": "array", "items": {"$ref": "#/$defs/Stop"}},
        "speed": {"oneOf": [{"const": "slow"}, {"type": "integer", "description": "km/h", "maximum": 9}]},
    },
}


async def test_ollama_gets_a_nested_schema_in_the_keywords_that_it_keeps(link, api):
    one = link(api)
    await one.ask(tools=(TOOL.replace(parameters=NESTED),))
    assert one.server.requests[0]["tools"][0]["function"]["parameters"]["properties"] == {
        "route": {"type": "array", "items": {"type": "object", "properties": {"next": {"type": "object"}}}},
        "speed": {"anyOf": [{"enum": ["slow"]}, {"type": "integer", "description": 'km/h {"maximum": 9}'}]},
    }


async def test_other_servers_get_a_schema_as_it_is(link):
    one = link("/v1", routes=listing())
    await one.ask(tools=(TOOL.replace(parameters=NESTED),))
    assert one.server.requests[0]["tools"][0]["function"]["parameters"] == NESTED


@pytest.mark.parametrize(
    ("pieces", "calls"),
    [
        ([("a", "f", ""), (None, "f", '{"x"'), (None, "f", ": 1}"), (None, "f", "")], [("f", {"x": 1})]),
        ([("a", "f", '{"x"'), ("b", "f", ": 1}")], [("f", {"x": 1})]),
        ([("a", None, '{"x"'), (None, "f", ": 1}")], [("f", {"x": 1})]),
        ([(None, "f", '{"x": 1}'), (None, "f", '{"x": 2}')], [("f", {"x": 1}), ("f", {"x": 2})]),
        ([("a", "f", ""), ("b", "f", "{"), (None, None, "}")], [("f", None), ("f", {})]),
        ([("a", "f", "{}"), ("a", "g", "{}")], [("f", {}), ("g", {})]),
    ],
)
async def test_pieces_with_one_index_make_the_right_calls(link, pieces, calls):
    deltas = (
        {"tool_calls": [{"index": 0, "id": key, "function": {"name": name, "arguments": arguments}}]}
        for key, name, arguments in pieces
    )
    reply = await link("/v1", events(*({"choices": [{"delta": one}]} for one in deltas))).ask()
    assert [(call.name, call.arguments) for call in reply.tool_calls] == calls


RAW = '{"x": "it\'s longer than the context"}]'
OLLAMA = f"error parsing tool call: raw='{RAW}', err=invalid character ']' after top-level value"


@pytest.mark.parametrize(
    ("entry", "reason", "text"),
    [
        (Status(500, OLLAMA), "error parsing tool call, err=invalid character ']'", RAW),
        (Say(end="error", error=OLLAMA), "error parsing tool call", RAW),
        (Status(500, 'llama-server returned invalid tool call arguments for "f": bad'), "llama-server", ""),
        (Status(500, "XML syntax error on line 8: unexpected EOF"), "XML syntax error", ""),
        (Status(500, "invalid character ']' after object key:value pair"), "invalid character", ""),
        (Status(500, "Failed to parse input at pos 0: <tool_call>{"), "Failed to parse", "<tool_call>{"),
        (
            Say("So", calls=[("f", "{")], end="error", error="The model produced output that does not match"),
            "The model produced",
            "So",
        ),
    ],
)
async def test_a_call_that_the_server_cannot_read_is_the_models_failure(link, api, entry, reason, text):
    one = link(api, entry)
    reply = await one.ask(tools=(TOOL,))
    assert reply.malformed.startswith(reason)
    assert (reply.text, reply.tool_calls, reply.faults, len(one.server.requests)) == (text, (), (), 1)


async def test_broken_json_is_the_servers_fault_where_no_tool_was_offered(link):
    reply = await link("", Status(500, "unexpected end of JSON input"), "OK").ask()
    assert (reply.text, reply.malformed, len(reply.faults)) == ("OK", "", 1)
