import asyncio
import json

import pytest

from core.basics.errors import ServerError
from core.events.kinds import CallStarted, Token, Waiting
from core.model.base import Embeddings, Message, Options, ToolRequest, ToolSpec
from tests.support.model_server import MODEL, Raw, Say, Status, events, listing, unused_url

SCHEMA = {"type": "object", "properties": {"x": {"anyOf": [{"type": "number"}, {"type": "null"}]}}}
TOOL = ToolSpec(name="calculator", description="Sums.", parameters=SCHEMA)


async def test_a_reply_streams_token_by_token(link, api):
    one = link(api, Say("It is four.", thinking="Hmm"))
    reply = await one.ask("Two and two?")
    assert (reply.text, reply.thinking, reply.finish) == ("It is four.", "Hmm", "stop")
    assert (reply.prompt_tokens, reply.output_tokens, reply.tokens_estimated) == (4, 4, False)
    assert one.events[:2] == [CallStarted(), Waiting("reading the prompt")]
    assert one.events[2:] == [Token("Hmm", thinking=True), Token("It "), Token("is "), Token("four.")]


def with_logprobs(api, tokens):
    """A stream of these tokens, each with what the server tells of it."""
    lines = []
    for told in tokens:
        said = {"content": told["token"]}
        choice = {"delta": said, "logprobs": {"content": [told]}}
        lines.append({"choices": [choice]} if api else {"message": said, "logprobs": [told]})
    lines.append({"choices": [{"finish_reason": "stop"}]} if api else {"done": True})
    return Raw("".join(f"{'data: ' * bool(api)}{json.dumps(line)}\n" for line in lines).encode())


async def test_the_odds_are_those_of_the_first_word(link, api):
    def rivals(*pairs):
        return [{"token": token, "logprob": logprob} for token, logprob in pairs]

    tokens = (
        ("**", rivals(("**", 0))),
        ("Yes", [*rivals(("Yes", -1), (" yes", -2), ("No", -3), ("x", "high"), ("y", 999)), None]),
        (" it", rivals(("it", 0))),
    )
    one = link(api, with_logprobs(api, [{"token": token, "top_logprobs": top} for token, top in tokens]))
    assert (await one.ask(odds=True)).odds == pytest.approx({"yes": 0.503215, "no": 0.049787})
    assert one.server.requests[0]["logprobs"] is True


async def test_the_figures_chance_is_that_of_the_least_likely_token_with_a_digit(link, api):
    tokens = (("So", -3), (" 12", -0.1), ("5", -1), (".", -2))
    one = link(api, with_logprobs(api, [{"token": token, "logprob": logprob} for token, logprob in tokens]))
    assert (await one.ask(figures=True)).figures == pytest.approx(0.367879)
    assert one.server.requests[0]["logprobs"] is True and one.events[0] == CallStarted()


async def test_a_server_that_refuses_to_tell_the_odds_is_not_asked_again(link):
    one = link("/v1", Status(400, "logprobs is not supported"), "Yes")
    assert (await one.ask(odds=True)).odds == {}
    assert not {"logprobs", "top_logprobs"} & set(one.server.requests[-1])


async def test_ollama_gets_every_option_and_may_not_cut_the_prompt(link):
    one = link("")
    options = Options(num_predict=9, extra={"mirostat": 2})
    await one.ask(format=SCHEMA, options=options)
    [body] = one.server.requests
    assert body["options"] == options.model_dump(exclude={"think", "extra"}) | {"mirostat": 2}
    assert (body["truncate"], body["shift"], body["format"]) == (False, False, SCHEMA)
    assert "think" not in body


@pytest.mark.parametrize(
    ("model", "wanted", "sent", "tokens"),
    [(MODEL, False, False, 1024), (MODEL, True, True, 3072), ("gpt-oss:20b", False, "low", 3072)],
)
async def test_a_model_that_thinks_is_given_room(link, model, wanted, sent, tokens):
    one = link("", models=[model], capabilities=["thinking"])
    await one.ask(model=model, options=Options(think=wanted, num_predict=1024))
    [body] = one.server.requests
    assert (body["think"], body["options"]["num_predict"]) == (sent, tokens)


@pytest.mark.parametrize(
    ("said", "thinking", "text"),
    [
        ("<think> so 4 </think> Four", "so 4", "Four"),
        ("<think> so far", "so far", ""),
        ("so 4\n</think>\nFour", "so 4", "Four"),
        ("Tags like <think> and </think> stay", "", "Tags like <think> and </think> stay"),
    ],
)
async def test_inline_thinking_is_not_the_answer(link, said, thinking, text):
    reply = await link("", said).ask()
    assert (reply.thinking, reply.text) == (thinking, text)


async def test_odd_characters_survive_and_can_be_stored(link, api):
    reply = await link(api, Say("a\x85b\u2028c \ud800", calls=[("f\ud800", {"x": "\ud800"})])).ask()
    assert reply.text == "a\x85b\u2028c \ufffd"
    assert (reply.tool_calls[0].name, reply.tool_calls[0].arguments) == ("f\ufffd", {"x": "\ufffd"})


async def test_missing_counts_are_estimated_and_flagged(link, api):
    reply = await link(api, Say("12345678", counts=False)).ask("x" * 40)
    assert (reply.prompt_tokens, reply.output_tokens, reply.tokens_estimated) == (10, 2, True)


async def test_tool_calls_pass_through_as_they_came(link, api):
    calls = [("calculator", {"x": 1}), ("unknown", None), ("calculator", '{"x": 2}'), ("calculator", "2 + 2")]
    one = link(api, Say(calls=calls))
    reply = await one.ask(tools=(TOOL,))
    assert [call.arguments for call in reply.tool_calls] == [{"x": 1}, None, {"x": 2}, "2 + 2"]
    assert one.server.requests[0]["tools"][0]["function"]["parameters"] == SCHEMA


async def test_tool_results_go_back_in_each_dialect(link, api):
    one = link(api)
    call = Message(
        role="assistant", content="", tool_calls=(ToolRequest(name="f", arguments={"x": 1}, id="c"),)
    )
    await one.ask(messages=(call, Message(role="tool", content="1", tool_name="f", tool_call_id="c")))
    asked, answered = one.server.requests[0]["messages"]
    assert asked["tool_calls"][0]["function"]["arguments"] == ('{"x": 1}' if api else {"x": 1})
    assert answered["tool_call_id"] == "c"


async def test_cancelling_hangs_up(link, api):
    one = link(api, Say("on and ", end="endless"), delay=0.005)
    call = asyncio.create_task(one.ask())
    while Token("on ") not in one.events:
        await asyncio.sleep(0.01)
    call.cancel()
    assert await asyncio.to_thread(one.server.hung_up.wait, 5)
    assert call.cancelled()


async def test_calls_share_a_connection_and_bypass_proxies(link, api, monkeypatch):
    monkeypatch.setattr("core.model.streaming.WATCH_SECONDS", 60)
    monkeypatch.setenv("http_proxy", unused_url())
    monkeypatch.setenv("no_proxy", "")
    one = link(api)
    await one.ask()
    await one.ask()
    assert len({port for _, _, port in one.server.seen}) == 1


async def test_waiting_for_a_model_to_load_is_told(link):
    one = link("", Say("OK", wait=0.3), routes={"/api/ps": {"models": []}})
    await one.ask()
    assert Waiting("loading the model") in one.events


async def test_a_model_is_described_and_embedders_are_not_listed(link, api):
    one = link(api, models=[MODEL, "nomic-embed-text"], capabilities=["tools"], context=4096)
    info = await one.client.describe(MODEL)
    assert (info.tools, info.thinking, info.context) == (True, False, 4096)
    assert (await one.client.installed(), await one.client.embedders()) == ([MODEL], ["nomic-embed-text"])


async def test_a_cloud_model_under_a_local_name_is_not_listed(link):
    models = [{"name": "mine:1b", "remote_host": "https://cloud.example"}, {"name": MODEL}]
    assert await link("", routes={"/api/tags": {"models": models}}).client.installed() == [MODEL]


async def test_each_text_gets_its_own_vector_or_none_does(link, api):
    texts = ["a" * length for length in range(1, 71)]
    assert await link(api).client.embed(MODEL, texts) == Embeddings([[len(text), 1] for text in texts], 70)
    short = {"/api/embed": {"embeddings": [[1]]}, "/v1/embeddings": {"data": [{"embedding": [1]}]}}
    with pytest.raises(ServerError, match="a vector for each text"):
        await link(api, routes=short).client.embed(MODEL, ["a", "b"])


async def test_with_no_limit_a_reply_has_the_rest_of_the_context(link, api):
    one = link(api)
    await one.ask("one two three", options=Options(num_ctx=4000, num_predict=0))
    [body] = one.server.requests
    assert "max_tokens" not in body if api else body["options"]["num_predict"] == 3997


@pytest.mark.parametrize("said", [" yes.", "Well, yes."])
async def test_a_prefill_is_sent_last_and_opens_the_reply_once(link, said):
    one = link("/v1", said, routes=listing(owned_by="vllm"))
    assert (await one.ask(prefill="Well,")).text == "Well, yes."
    [body] = one.server.requests
    assert (
        body["messages"][-1] == {"role": "assistant", "content": "Well,"} and body["continue_final_message"]
    )


@pytest.mark.parametrize("reason", ["abort", "error"])
async def test_a_reply_that_the_server_gave_up_on_is_no_answer(link, reason):
    broken = events({"choices": [{"delta": {"content": "It is"}, "finish_reason": reason}]})
    reply = await link("/v1", broken, "It is four.").ask()
    assert reply.text == "It is four." and reason in reply.faults[0]


async def test_tags_that_arrive_in_pieces_never_show_as_the_answer(link):
    pieces = ("\n<", "think", ">so", "</th", "ink>Fo", "ur")
    one = link("/v1", events(*({"choices": [{"delta": {"content": piece}}]} for piece in pieces)))
    assert (await one.ask()).text == "Four"
    assert [event.text for event in one.events if isinstance(event, Token) and not event.thinking] == [
        "Fo",
        "ur",
    ]


async def test_a_server_with_only_a_chat_endpoint_works(link, api):
    absent = dict.fromkeys(["/api/show", "/api/ps", "/api/tags", "/v1/models"], Status(404, "not found"))
    one = link(api, Say("OK", wait=0.05), capabilities=["tools"], routes=absent)
    assert (await one.ask()).text == "OK"
    assert not (await one.client.describe(MODEL)).tools


async def test_fields_that_a_server_rejects_are_left_out_from_then_on(link):
    one = link(
        "/v1", Status(400, "Unknown parameter: 'top_k'."), Status(400, "'max_tokens' is unsupported"), "OK"
    )
    for _ in range(2):
        await one.ask(options=Options(num_predict=1024))
    assert len(one.server.requests) == 4
    assert not {"top_k", "max_tokens"} & set(one.server.requests[-1])
    assert one.server.requests[-1]["max_completion_tokens"] == 1024


async def test_an_answer_that_was_not_streamed_is_read(link):
    choice = {"message": {"content": "Four", "reasoning_content": "Hmm"}, "finish_reason": "stop"}
    reply = await link("/v1", Raw(json.dumps({"choices": [choice]}).encode())).ask()
    assert (reply.text, reply.thinking) == ("Four", "Hmm")
