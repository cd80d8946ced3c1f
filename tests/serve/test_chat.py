import json

import openai
import pytest
from pydantic import BaseModel

from tests.support.model_server import MODEL, OVERFLOW, Say, Status, prompt_of

CHECK = """
from gemento_tui import check

@check
def no_refund(answer):
    return "Do not promise any money." if "refund" in answer else None
"""


class City(BaseModel):
    name: str
    people: int


@pytest.fixture
def guarded(tmp_path):
    (plugin := tmp_path / "checks.py").write_text(CHECK)
    (recipe := tmp_path / "support.toml").write_text(
        'extends = "raw"\nchecks = ["no_refund"]\nbudget.loops = 2'
    )
    return {"recipes": [recipe], "plugins": [plugin]}


async def test_models_are_recipes_and_never_paths(serve, guarded):
    served = await serve(**guarded)
    names = [model.id async for model in served.client.models.list()]
    assert names[0] == "support" and {"raw", "auto", "abc"} <= set(names)
    assert [(await served.client.models.retrieve(name)).id for name in names] == names
    for name in (str(guarded["recipes"][0]), "support.toml", "raw:loops=2", "gpt-4o", ""):
        with pytest.raises(openai.NotFoundError) as caught:
            await served.ask(model=name)
        assert (caught.value.code, caught.value.param) == ("model_not_found", "model")
    assert not served.model.requests and not served.bench.store.search()


async def test_a_chat_reaches_the_model_whole_and_is_stored(serve):
    served = await serve(["Forty-two."])
    chat = [
        {"role": "system", "content": "Be brief."},
        {"role": "developer", "content": [{"type": "text", "text": "Use words."}]},
        {"role": "user", "content": "Hello", "name": "Ada"},
        {"role": "assistant", "content": "Hello.", "refusal": "Not that.", "audio": None, "parsed": {"a": 1}},
        {
            "role": "user",
            "content": [{"type": "text", "text": "Six"}, {"type": "text", "text": "times seven?"}],
        },
    ]
    defaults = {"n": 1, "frequency_penalty": 0, "logprobs": False, "stop": None, "audio": None, "tools": []}
    defaults["stream_options"] = {"include_usage": None}
    reply = await served.ask(chat, seed=7, max_tokens=33, temperature=0, user="desk-4", **defaults)
    [sent] = served.model.requests
    assert [(message["role"], message["content"]) for message in sent["messages"]] == [
        ("system", "Be brief.\n\nUse words."),
        ("user", "Ada:\nHello"),
        ("assistant", "Hello.\nNot that."),
        ("user", "Six\ntimes seven?"),
    ]
    assert [sent["options"][name] for name in ("seed", "num_predict", "temperature")] == [7, 33, 0]
    assert (reply.choices[0].message.content, reply.choices[0].finish_reason) == ("Forty-two.", "stop")
    [info] = served.bench.store.search("desk-4")
    assert (reply.id, reply.gemento["session"]) == (f"chatcmpl-{info.id}", info.id)
    assert reply.gemento["settled"] is False
    await (fork := served.bench.open(info.id).fork(0)).run()
    assert fork.info.answer == "Forty-two." and served.model.requests[1] == sent


def chat_of(turns, words):
    return [{"role": ("user", "assistant")[n % 2], "content": str(n) + " word" * words} for n in range(turns)]


@pytest.mark.parametrize("recipe", ["raw", "auto"])
async def test_all_the_history_is_sent_or_none(serve, recipe):
    served, turns = await serve(), [*chat_of(40, 180), {"role": "user", "content": "Hello"}]
    assert (await served.ask(turns, recipe)).gemento["whole_history"]
    assert turns in [request["messages"] for request in served.model.requests]
    served.model.requests.clear()
    with pytest.raises(openai.BadRequestError) as caught:
        await served.ask(chat_of(41, 2_000), recipe, stream=True)
    assert caught.value.code == "context_length_exceeded" and not served.model.requests


async def test_only_a_recipe_that_says_so_chooses_among_turns(serve):
    served = await serve()
    assert not (await served.ask(chat_of(41, 300), "recall")).gemento["whole_history"]
    assert len(prompt_of(served.model.requests[-1]).split()) < 4_000


async def test_a_v1_server_decides_for_itself_what_fits(serve):
    loaded = {"/api/ps": {"models": [{"name": MODEL, "context_length": 4096}]}}
    script = [Say("On and", end="length"), Say("42", prompt_tokens=300)]
    served, turns = await serve(script, api="/v1", routes=loaded), chat_of(41, 300)
    assert (await served.ask(turns, max_tokens=2)).choices[0].finish_reason == "length"
    assert served.model.requests[0]["messages"] == turns
    with pytest.raises(openai.BadRequestError, match="cut it to 300 tokens"):
        await served.ask(turns)
    assert "max_tokens" not in served.model.requests[1]


async def test_what_is_harmless_is_passed_on_or_passed_over(serve):
    served = await serve(api="/v1")
    part = {"type": "text", "text": "Hello", "cache_control": {"type": "ephemeral"}}
    thought = {"role": "assistant", "content": [{"type": "thinking", "thinking": "Hm."}, part]}
    chat = [{"role": "user", "content": [part], "type": "text"}, thought, {"role": "user", "content": "Go"}]
    passed = {"frequency_penalty": 0.3, "logit_bias": {"7": -100}, "mirostat": 2, "stop": ["END"]}
    harmless = {"service_tier": "flex", "prediction": {"content": "a"}, "max_tokens": -1, "top_k": -1}
    reply = (await served.post(messages=chat, **passed, **harmless)).json()
    [sent] = served.model.requests
    assert prompt_of(sent) == "Hello\nHello\nGo" and sent.items() >= passed.items()
    assert reply["gemento"]["ignored"] == ["prediction", "service_tier"]


@pytest.mark.parametrize("said", [" yes, it is.", "Well, yes, it is."])
async def test_the_reply_goes_on_from_a_prefill(serve, said):
    served = await serve([said])
    chat = [{"role": "user", "content": "Is it?"}, {"role": "assistant", "content": "Well,"}]
    assert (await served.ask(chat)).choices[0].message.content == " yes, it is."
    assert await served.pieces(chat) == ([" yes,", " it", " is."], "stop")
    assert served.model.requests[0]["messages"] == chat


async def test_usage_is_summed_and_a_limit_spares_the_judge(serve):
    verdict = {"analysis": "It holds.", "correct": True, "wrong": []}
    served = await serve(lambda body: verdict if "format" in body else "6 * 7 = 42\nAnswer: 42")
    reply = await served.ask(model="abc", max_completion_tokens=20, seed=-(2**63))
    calls = [call for step in served.bench.open(reply.gemento["session"]).steps for call in step.calls]
    assert reply.gemento["settled"] is True and len(calls) == 3
    assert reply.usage.completion_tokens == sum(call.reply.output_tokens for call in calls)
    assert reply.usage.total_tokens == sum(c.reply.output_tokens + c.reply.prompt_tokens for c in calls)
    assert [call.request.options.num_predict == 20 for call in calls] == [True, False, False]


async def test_a_reply_that_is_cut_or_stopped(serve):
    served = await serve([Say("One, two, th", end="length"), "One. END 2", Say("A END b", end="length"), ""])
    replies = [(await served.ask(max_tokens=3, stop="END")).choices[0] for _ in range(4)]
    found = [(reply.message.content, reply.finish_reason) for reply in replies]
    assert found == [("One, two, th", "length"), ("One. ", "stop"), ("A ", "stop"), ("", "stop")]
    assert len({request["options"]["seed"] for request in served.model.requests}) == 4


@pytest.mark.parametrize("recipe", ["raw", "auto"])
async def test_a_reply_has_the_room_that_is_left_or_the_limit_that_was_asked(serve, recipe):
    def model(body):
        limit = body["options"]["num_predict"]
        return (
            {"kind": "writing"}
            if "format" in body
            else Say("la " * min(limit, 1100), end="stop" if limit > 1100 else "length")
        )

    served = await serve(model)
    whole, cut = [await served.ask("Write a long song.", recipe, max_tokens=limit) for limit in (None, 5)]
    assert (len(whole.choices[0].message.content.split()), whole.choices[0].finish_reason) == (1100, "stop")
    assert (cut.choices[0].message.content, cut.choices[0].finish_reason) == ("la " * 5, "length")
    assert max(whole.gemento["calls"], cut.gemento["calls"]) <= 2


async def test_a_schema_is_checked_retried_and_never_broken(serve):
    good = '```json\n{"name": "Lima", "people": 9}\n```'
    served = await serve([{"name": "Lima", "people": "many"}, good, "[1]"])
    chat = [{"role": "user", "content": "Name a city."}]
    reply = await served.client.chat.completions.parse(model="raw", messages=chat, response_format=City)
    assert reply.choices[0].message.parsed == City(name="Lima", people=9)
    assert "at people" in prompt_of(served.model.requests[1])
    with pytest.raises(openai.UnprocessableEntityError, match="is not of type"):
        await served.ask(response_format={"type": "json_object"})


async def test_a_stream_keeps_alive_and_holds_back_what_a_check_refuses(serve, guarded):
    script = [Say("Have a refund.", wait=0.2), "We are sorry.", Say("A refund!", wait=0.1)]
    served = await serve(script, keep_alive=0.02, **guarded)
    response = await served.post(model="support", stream=True, stream_options={"include_usage": True})
    *events, done, _ = response.text.split("\n\n")
    chunks = [json.loads(event.removeprefix("data: ")) for event in events if event != ": working"]
    assert len(events) > len(chunks) and done == "data: [DONE]" and "refund" not in response.text
    assert [chunk["choices"][0]["delta"].get("content") for chunk in chunks[:-1]] == [
        None,
        "We are sorry.",
        None,
    ]
    assert chunks[-1]["usage"]["completion_tokens"] == 6 and chunks[-1]["choices"] == []
    assert chunks[-2]["gemento"]["session"] == response.headers["X-Gemento-Session"]
    with pytest.raises(openai.APIError, match="No answer passed the check no_refund"):
        async for chunk in await served.ask(model="support", stream=True):
            assert not chunk.choices[0].delta.content


@pytest.mark.parametrize("stream", [False, True])
async def test_failures_have_their_status_and_session(serve, stream):
    served = await serve([OVERFLOW, "", Status(500, "it broke")])
    for status, code in ((400, "context_length_exceeded"), (422, "no_answer"), (502, "server_error")):
        response = await served.post(stream=stream)
        assert (response.status_code, response.json()["error"]["code"]) == (status, code)
        assert served.bench.store.find(response.json()["gemento"]["session"])


def schema(**body):
    return {"response_format": {"type": "json_schema", "json_schema": {"name": "x", "schema": body}}}


async def test_what_is_not_supported_is_refused_by_name(serve):
    served = await serve()
    tool = {"type": "function", "function": {"name": "f", "parameters": {"$ref": "other.json"}}}
    user = {"role": "user", "content": "Hello"}
    refused = [
        ({name: value}, name)
        for name, value in {
            "n": 2, "logprobs": True, "logit_bias": {"1": 5}, "frequency_penalty": 9, "modalities": ["audio"],
            "grammar": "root ::= x", "functions": [{"name": "f"}], "web_search_options": {}, "temperature": 3,
            "max_tokens": -9, "seed": "x", "stream": "soon", "messages": [], "tool_choice": "required",
            "host": served.model.url, "plugins": ["a.py"], "mcp": "x", "documents": ["a.txt"], "model": None,
        }.items()
    ] + [
        ({"messages": [{"role": "user", "content": [{"type": "image_url"}]}]}, "image_url"),
        (schema() | {"messages": [user, {"role": "assistant", "content": "{"}]}, "cannot go on from"),
        ({"messages": [user, {"role": "tool", "content": "4", "tool_call_id": "c9"}]}, "c9"),
        ({"tools": [{"type": "mcp", "server_url": served.model.url}]}, "tools.0.type"),
        ({"messages": [user | {"images": ["aGk="]}]}, "messages.0.images"),
        ({"messages": [user, {"role": "function", "name": "f", "content": "4"}]}, "messages.1.role"),
        ({"tools": [tool]}, "points outside"),
        (schema(**{"$ref": "other.json"}), "points outside"),
        (schema(type="thing"), "not a JSON Schema"),
        ({"response_format": {"type": "json_schema", "json_schema": {"schema": "a.json"}}}, "schema"),
    ]  # fmt: skip
    for fields, named in refused:
        response = await served.post(**fields)
        error = response.json()["error"]
        assert (response.status_code, error["type"]) == (400, "invalid_request_error"), fields
        assert named in error["message"] and error["param"], fields
    for body in (b"", b"[]", b"\xff\xfe\xfd", b"[" * 100_000, b'{"model": "raw", "\\ud800": 1}'):
        assert (await served.http.post("/chat/completions", content=body)).status_code == 400
    for path, status in (("/images", 404), ("/chat/completions", 405)):
        response = await served.http.get(path)
        assert (response.status_code, response.json()["error"]["code"]) == (status, "unknown_url")
    assert not served.model.seen and not served.bench.store.search()
