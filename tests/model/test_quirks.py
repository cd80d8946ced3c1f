import json

import pytest

from core.model.base import Message, Options
from tests.support.model_server import MODEL, Say, Status, events, listing, prompt_of

SCHEMA = {"type": "object", "properties": {"x": {"type": "number"}}, "required": ["x"]}
SWITCHES = ("chat_template_kwargs", "reasoning_effort", "reasoning")
OFF = {"chat_template_kwargs": {"enable_thinking": False}, "reasoning_effort": "none"}
ON = {"chat_template_kwargs": {"enable_thinking": True}}


@pytest.mark.parametrize(
    ("facts", "think", "sent"),
    [
        ({"owned_by": "llamacpp"}, False, OFF),
        ({"owned_by": "llamacpp"}, True, ON),
        ({"owned_by": "vllm"}, False, OFF),
        ({"owned_by": "organization_owner"}, False, OFF),
        ({"owned_by": "organization_owner"}, True, ON | {"reasoning_effort": "medium"}),
        ({"supported_parameters": ["reasoning"]}, False, {"reasoning": {"effort": "none"}}),
    ],
)
async def test_each_server_gets_its_own_switch_for_thinking(link, facts, think, sent):
    one = link("/v1", routes=listing(**facts))
    await one.ask(options=Options(think=think, num_predict=1024))
    [body] = one.server.requests
    assert {key: body[key] for key in SWITCHES if key in body} == sent
    assert body["max_tokens"] == (3072 if think else 1024)


@pytest.mark.parametrize(
    ("entry", "think", "flagged"),
    [
        (Say("4", thinking="Hmm"), False, True),
        ("<think>Hmm</think>4", False, True),
        ("<think>\n\n</think>4", False, False),
        (Say("4", thinking="Hmm"), True, False),
        (
            events(
                {
                    "choices": [{"delta": {"content": "4"}}],
                    "usage": {"completion_tokens_details": {"reasoning_tokens": 64}},
                }
            ),
            False,
            True,
        ),
    ],
)
async def test_thinking_that_was_not_asked_for_is_recorded(link, entry, think, flagged):
    assert (await link("/v1", entry).ask(options=Options(think=think))).thought_anyway is flagged


async def test_a_model_that_must_think_is_given_room_for_it(link):
    script = Status(400, "Reasoning is mandatory for this endpoint"), Say(thinking="a b", end="length")
    one = link("/v1", *script, Say("Yes", thinking="a b c"), routes=listing(supported_parameters=[]))
    reply = await one.ask(options=Options(num_predict=2))
    assert (reply.text, reply.thought_anyway) == ("Yes", True)
    assert [body["max_tokens"] for body in one.server.requests] == [2, 2, 2050]


async def test_a_stray_thought_gets_room_and_leaves_later_limits_alone(link):
    one = link("/v1", "a", "b", Say(thinking="a b", end="length"), Say("c", thinking="a b c"), "d")
    texts = [(await one.ask(options=Options(num_predict=2))).text for _ in range(4)]
    assert texts == ["a", "b", "c", "d"]
    assert [body["max_tokens"] for body in one.server.requests] == [2, 2, 2, 2050, 2]


async def test_a_switch_for_thinking_is_dropped_whatever_the_server_calls_it(link):
    one = link("/v1", Status(400, "Invalid reasoning value: 'none'"), "OK", routes=listing())
    assert (await one.ask()).text == "OK"
    assert "reasoning_effort" not in one.server.requests[-1]


async def test_refused_options_are_left_out_for_that_model_and_recorded(link):
    def script(body):
        refused = [key for key in ("temperature", "top_p", "repeat_penalty") if key in body]
        return Status(400, f"Unsupported: '{refused[0]}'") if refused and body["model"] == MODEL else "OK"

    one = link("/v1", script=script, models=[MODEL, "other"])
    assert (await one.ask()).left_out == ("temperature", "top_p")
    assert one.server.requests[-1]["presence_penalty"] == 0
    assert (await one.ask(model="other")).left_out == ()


@pytest.mark.parametrize(
    "refusal",
    [Status(400, "Invalid schema for response_format"), Status(500, "invalid JSON schema in format")],
)
async def test_a_refused_schema_goes_in_the_prompt_and_others_are_still_sent(link, api, refusal):
    one = link(api, refusal, "x is 1", "x is 1", {"x": 1})
    replies = [await one.ask(format=schema) for schema in (SCHEMA, SCHEMA, SCHEMA | {"title": "other"})]
    assert [reply.left_out for reply in replies] == [("format",), ("format",), ()]
    sent = [bool({"format", "response_format"} & set(body)) for body in one.server.requests]
    assert sent == [True, False, False, True]
    assert json.dumps(SCHEMA) in prompt_of(one.server.requests[1])


@pytest.mark.parametrize("loose", ["x is 1", '{"y": 1}', '```json\n{"x": 1}\n```'])
async def test_an_ignored_schema_goes_in_the_prompt_at_no_cost_to_the_model(link, api, loose):
    one = link(
        api, script=lambda body: {"x": 1} if "schema" in prompt_of(body) else loose, capabilities=["thinking"]
    )
    for _ in range(2):
        reply = await one.ask(format=SCHEMA)
        assert (reply.text, reply.left_out) == ('{"x": 1}', ("format",))
    assert len(one.server.requests) == 3


async def test_a_rating_cut_off_in_its_markup_is_asked_again_with_room(link):
    one = link("/v1", Say("### **", end="length"), "### **No")
    assert (await one.ask(odds=True, options=Options(num_predict=2))).text == "### **No"
    assert [body["max_tokens"] for body in one.server.requests] == [2, 8]


@pytest.mark.parametrize("opening", [["**"], ["<", "b", ">"], ["1", ". _"], ["<think>", "Yes", "</think>"]])
async def test_the_odds_come_after_any_opening(link, opening):
    def chunk(token, rival):
        told = {"token": token, "top_logprobs": [{"token": rival, "logprob": 0}]}
        return {"choices": [{"delta": {"content": token}, "logprobs": {"content": [told]}}]}

    stream = events(*(chunk(token, "other") for token in opening), chunk("Yes", "**Yes"))
    assert (await link("/v1", stream).ask(odds=True)).odds == {"yes": 1}


async def test_stop_texts_are_sent_unless_the_model_thinks(link, api):
    one = link(api, Say("a", thinking="Hmm"), "b", "c", Say(thinking="Hmm"), Say("d", thinking="Hmm END"))
    assert [(await one.ask(stop=("END",))).text for _ in range(4)] == ["a", "b", "c", "d"]
    sent = [body.get("options", body).get("stop") for body in one.server.requests]
    assert sent == [["END"], None, ["END"], ["END"], None]


@pytest.mark.parametrize(("owner", "sent"), [("llamacpp", "Result of add: 4"), ("vllm", "4")])
async def test_llama_cpp_is_told_whose_result_a_message_is(link, owner, sent):
    one = link("/v1", routes=listing(owned_by=owner))
    await one.ask(messages=(Message(role="tool", content="4", tool_name="add"),))
    assert one.server.requests[0]["messages"][0]["content"] == sent
