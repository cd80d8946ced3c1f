"""Replies are held to the makers' own types, in full, which their clients alone do not do."""

import json

import ollama
import openai
import pytest
from openai.types import Completion, CreateEmbeddingResponse
from openai.types.responses import Response, ResponseStreamEvent
from pydantic import TypeAdapter

from tests.serve.test_chat import City
from tests.serve.test_tools import BOTH, CHAT, TOOLS
from tests.support.model_server import MODEL, OVERFLOW, Say, Status

FLAT_TOOLS = [{"type": "function", **tool["function"], "strict": False} for tool in TOOLS]
LIMA = {"name": "Lima", "people": 9}


def said(request):
    return [(message["role"], message["content"]) for message in request["messages"]]


def events(response):
    return [json.loads(line[6:]) for line in response.text.splitlines() if line.startswith("data: {")]


async def test_a_response_carries_its_chat_on_but_not_its_instructions(serve):
    served = await serve(["Hello.", Say("Let me see.", calls=BOTH.calls), "Wet.", LIMA])
    create = served.client.responses.create
    opening = [{"role": "developer", "content": "Use words."}, {"role": "user", "content": "Hi"}]
    first = Response.model_validate(
        (await served.send("/v1/responses", input=opening, instructions="Hush.")).json()
    )
    assert (first.output_text, first.status, first.usage.output_tokens) == ("Hello.", "completed", 1)
    ask = {"model": "raw", "tools": FLAT_TOOLS, "parallel_tool_calls": False}
    second = await create(input="Rain?", previous_response_id=first.id, **ask)
    _, call = second.output
    result = {"type": "function_call_output", "call_id": call.call_id, "output": "9 mm"}
    third = await create(input=[result], previous_response_id=second.id, **ask)
    chat = [("user", "Hi"), ("assistant", "Hello."), ("user", "Rain?"), ("assistant", "Let me see.")]
    assert said(served.model.requests[0]) == [("system", "Hush.\n\nUse words."), chat[0]]
    assert said(served.model.requests[2]) == [("system", "Use words."), *chat, ("tool", "9 mm")]
    assert len(served.model.requests[2]["messages"][-2]["tool_calls"]) == 1
    whole = [*opening, *first.output, {"role": "user", "content": "Rain?"}, *second.output, result]
    parsed = await served.client.responses.parse(input=whole, text_format=City, model="raw")
    assert (third.output_text, parsed.output_parsed) == ("Wet.", City(**LIMA))
    for unknown in (first.gemento["session"], f"resp_{first.gemento['session']}{'0' * 16}", "resp_"):
        with pytest.raises(openai.BadRequestError, match="no stored response"):
            await create(input="Again", previous_response_id=unknown, **ask)


async def test_a_response_streams(serve):
    script = [Say("Let me see.", calls=BOTH.calls)] * 2 + [
        Say("On a", end="length"),
        Say("It", end="cut"),
        OVERFLOW,
    ]
    served, ask = await serve(script), {"input": "Rain?", "tools": FLAT_TOOLS}
    sent = events(await served.send("/v1/responses", stream=True, **ask))
    read = list(map(TypeAdapter(ResponseStreamEvent).validate_python, sent))
    assert [event.sequence_number for event in read] == list(range(len(read)))
    assert [event.delta for event in read if event.type.endswith("text.delta")] == ["Let", " me", " see."]
    async with served.client.responses.stream(model="raw", **ask) as stream:
        final = await stream.get_final_response()
    assert [item.type for item in final.output] == ["message", "function_call", "function_call"]
    last = events(await served.send("/v1/responses", stream=True, input="Go", max_output_tokens=2))[-1]
    assert last["type"] == "response.incomplete" and Response(**last["response"]).output_text == "On a"
    with pytest.raises(openai.APIError, match="does not fit"):
        async for _ in await served.client.responses.create(model="raw", input="Go", stream=True):
            pass


async def test_ollamas_client(serve):
    served = await serve(
        [Say("Hello there.", thinking="Hm")] * 3 + [BOTH, LIMA], capabilities=["tools", "thinking"]
    )
    async with ollama.AsyncClient(served.root, trust_env=False) as client:
        assert "raw" in [one.model for one in (await client.list()).models]
        assert (await client.show("raw:latest")).capabilities == ["completion", "tools", "thinking"]
        assert (await client.generate("raw")).done_reason == "load"
        options = {"num_ctx": 4096, "num_predict": -1, "seed": 3, "mirostat": 1, "num_gpu": 2}
        reply = await client.chat("raw", CHAT, options=options, think=True, keep_alive="5m")
        assert (reply.message.content, reply.message.thinking, reply.eval_count) == ("Hello there.", "Hm", 3)
        sent = served.model.requests[0]
        assert (
            sent["think"] and sent["options"].items() >= {"num_ctx": 4096, "seed": 3, "mirostat": 1}.items()
        )
        parts = [part async for part in await client.chat("raw", CHAT, stream=True)]
        assert [part.message.content for part in parts] == ["", "Hello", " there.", ""] and parts[-1].done
        assert (await client.generate("raw", "Hi", system="Be brief.")).response == "Hello there."
        assert said(served.model.requests[2]) == [("system", "Be brief."), ("user", "Hi")]
        called = (await client.chat("raw", CHAT, tools=TOOLS)).message
        assert [call.function.arguments for call in called.tool_calls] == [{"day": 3}] * 2
        results = [
            {"role": "tool", "tool_name": "tide", "content": "high"},
            {"role": "tool", "content": "9 mm"},
        ]
        await client.chat("raw", [*CHAT, called, *results], tools=TOOLS)
        assert [one["tool_name"] for one in served.model.requests[4]["messages"][2:]] == ["tide", "rain"]
        for form in ("json", City.model_json_schema()):
            assert json.loads((await client.generate("raw", "A city?", format=form)).response) == LIMA
        with pytest.raises(ollama.ResponseError, match=r"^There is no model 'gpt'.*404"):
            await client.chat("gpt", CHAT)
    assert (await served.http.get(f"{served.root}/api/version")).json()["version"]


@pytest.mark.filterwarnings("ignore:deprecated")
async def test_text_completions(serve):
    served = await serve(["Lima, of course.\nQ: And"])
    reply = Completion.model_validate(
        (await served.send("/v1/completions", prompt=["Q: Peru?"], stop="\nQ")).json()
    )
    assert (reply.choices[0].text, said(served.model.requests[0])) == (
        "Lima, of course.",
        [("user", "Q: Peru?")],
    )
    stream = await served.client.completions.create(model="raw", prompt="Q: Peru?", stop="\nQ", stream=True)
    assert "".join([chunk.choices[0].text async for chunk in stream]) == "Lima, of course."


async def test_embeddings_are_the_model_servers_own(serve):
    served, texts = await serve(models=[MODEL, "tiny-embed"]), ["a b", "abcd"]
    reply = await served.client.embeddings.create(model="tiny-embed", input=texts)
    assert [row.embedding for row in reply.data] == [[3, 2], [4, 1]] and reply.usage.total_tokens == 3
    plain = await served.send("/v1/embeddings", model="tiny-embed", input="a b")
    assert CreateEmbeddingResponse.model_validate(plain.json()).data[0].embedding == [3, 2]
    assert (await served.send("/api/embed", model="tiny-embed", input=texts)).json()["embeddings"][1] == [
        4,
        1,
    ]
    assert (await served.send("/api/embeddings", model="tiny-embed", prompt="a")).json() == {
        "embedding": [1, 1]
    }
    with pytest.raises(openai.NotFoundError, match="embedding models: tiny-embed"):
        await served.client.embeddings.create(model="raw", input=texts)
    served.model.routes["/api/embed"] = Status(501, "this model does not support embeddings")
    with pytest.raises(openai.BadRequestError, match="does not support"):
        await served.client.embeddings.create(model=MODEL, input=texts)


async def test_each_dialect_refuses_what_it_cannot_mean(serve):
    served = await serve()
    for path, body, named in [
        ("/v1/responses", {"input": "a", "background": True}, "background"),
        ("/v1/responses", {"input": "a", "tools": [{"type": "web_search"}]}, "web_search"),
        ("/v1/responses", {"input": [{"type": "item_reference", "id": "x"}]}, "item_reference"),
        ("/v1/responses", {"input": [{"role": "user", "content": [{"type": "input_image"}]}]}, "input_image"),
        ("/v1/responses", {"input": [5]}, "input"),
        ("/v1/completions", {"prompt": ["a", "b"]}, "prompt"),
        ("/v1/completions", {"prompt": "a", "echo": True, "logprobs": 1}, "logprobs"),
        ("/v1/embeddings", {"input": [[1, 2]]}, "token ids"),
        ("/api/generate", {"prompt": "a", "suffix": "b"}, "suffix"),
        ("/api/generate", {"prompt": "a", "raw": True}, "raw"),
        ("/api/generate", {"prompt": "a", "format": "yaml"}, "format"),
        ("/api/chat", {"messages": [{"role": "user", "content": "a", "images": ["aGk="]}]}, "images"),
    ]:
        response = await served.send(path, **body)
        error = response.json().get("error")
        assert response.status_code == 400 and named in (error if "/api" in path else error["message"]), body
    assert not served.model.seen
