import asyncio
from contextlib import aclosing

import pytest

from core.basics import limits
from core.basics.errors import ContextOverflowError, InputError, ServerError
from core.events.kinds import CallStarted
from core.model import streaming, transport
from core.model.base import Options
from core.model.connect import connect
from tests.support.model_server import (
    CUT,
    ERROR_LINE,
    MODEL,
    NO_DONE,
    OUT_OF_MEMORY,
    OVERFLOW,
    STALL,
    Raw,
    Say,
    Status,
    unused_url,
)


def relayed(raw):
    """A provider's error as OpenRouter passes it on."""
    return {"message": "Provider returned error", "code": 400, "metadata": {"raw": raw}}


PASSING = [
    Status(503),
    Status(429),
    Status(500, "context canceled"),
    CUT,
    ERROR_LINE,
    NO_DONE,
    Raw(b"<html>"),
]


@pytest.mark.parametrize("fault", PASSING, ids=str)
async def test_a_passing_fault_is_retried_and_its_text_dropped(link, api, fault):
    one = link(api, fault, "Four")
    reply = await one.ask()
    assert (reply.text, reply.finish, len(reply.faults)) == ("Four", "stop", 1)
    assert one.events.count(CallStarted()) == 2


async def test_retries_end(link, api):
    one = link(api, NO_DONE)
    with pytest.raises(ServerError, match="before the reply was done"):
        await one.ask()
    assert len(one.server.requests) == 4


async def test_a_refused_connection_names_the_host(api):
    url = unused_url() + api
    async with aclosing(connect(url)) as client:
        with pytest.raises(ServerError, match=f"{url}: connection refused"):
            await client.installed()


@pytest.mark.parametrize(
    ("fault", "fix"),
    [
        (OUT_OF_MEMORY, "smaller --model"),
        (Status(404, "model 'x' not found"), "gemento doctor"),
        (Status(400, relayed("No such voice")), "HTTP 400: No such voice"),
        (Status(401, "bad key"), "GEMENTO_API_KEY"),
        (Status(400, "x does not support chat"), "--model"),
    ],
)
async def test_a_lasting_fault_is_not_retried(link, api, fault, fix):
    one = link(api, fault)
    with pytest.raises(ServerError, match=fix):
        await one.ask()
    assert len(one.server.requests) == 1


@pytest.mark.parametrize(
    "fault",
    [
        OVERFLOW,
        Status(500, "the request exceeds the available context size"),
        Status(400, "This model's maximum context length is 4096 tokens."),
        Say(end="error", error="prompt is too long"),
        Status(400, "Cannot truncate prompt with n_keep (4270) >= n_ctx (4096)"),
        Say(end="error", error="The initial prompt is too big (n_keep: 9000>= n_ctx: 4096)."),
        Status(400, "Trying to keep the first 9000 tokens when context the overflows."),
        Status(400, relayed('{"error": {"message": "prompt is too long: 9000 tokens > 4096"}}')),
        Status(400, relayed([{"error": {"message": "The input token count (9000) exceeds the maximum"}}])),
    ],
)
async def test_overflow_names_the_flag(link, api, fault):
    with pytest.raises(ContextOverflowError, match="--context N"):
        await link(api, fault).ask()


@pytest.mark.parametrize(
    ("api", "entry"),
    [("", Say("Four", prompt_tokens=8192)), ("/v1", Say("Four", prompt_tokens=4096)), ("/v1", Raw(b""))],
)
async def test_an_overflow_that_the_server_hides_is_found(link, api, entry):
    with pytest.raises(ContextOverflowError):
        await link(api, entry).ask("word " * 9000)


async def test_ollamas_window_filled_exactly_through_v1_is_an_overflow(link):
    loaded = {"/api/ps": {"models": [{"name": MODEL, "context_length": 4096}]}}
    one = link("/v1", Say("Four", prompt_tokens=2048), Say("Four", prompt_tokens=4096), routes=loaded)
    assert (await one.ask()).text == "Four"
    with pytest.raises(ContextOverflowError):
        await one.ask()


async def test_the_models_own_failures_are_replies(link, api, monkeypatch):
    monkeypatch.setattr(limits, "REPLY_CHARS", 500)
    script = Say("no " * 31, end="no_done"), Say(thinking="Hmm", end="length"), "", Say("a b ", end="endless")
    one = link(api, *script)
    replies = [await one.ask() for _ in script]
    assert [(len(reply.text), reply.finish) for reply in replies] == [
        (93, "length"),
        (0, "length"),
        (0, "stop"),
        (500, "length"),
    ]


async def test_still_writing_at_the_deadline_is_a_partial_reply(link, api):
    reply = await link(api, Say("on and ", end="endless"), delay=0.005).ask(deadline=0.8)
    assert reply.finish == "deadline"
    assert reply.text.startswith("on and on")


async def test_silence_until_the_deadline_is_the_servers_fault(link, api):
    with pytest.raises(ServerError, match="stalled"):
        await link(api, STALL).ask(deadline=0.1)


@pytest.mark.parametrize("said", ["", "The answer"])
async def test_a_stall_is_noticed_before_the_deadline(link, api, monkeypatch, said):
    monkeypatch.setattr(streaming, "FIRST_TOKEN_SECONDS", 0)
    monkeypatch.setattr(streaming, "STALL_SECONDS", 0.1)
    with pytest.raises(ServerError, match="stalled"):
        await asyncio.wait_for(link(api, Say(said, end="stall")).ask(), 10)


async def test_a_long_prompt_earns_more_patience(link, monkeypatch):
    monkeypatch.setattr(streaming, "FIRST_TOKEN_SECONDS", 0)
    assert (await link("", Say("Four", wait=0.4)).ask("word " * 1000)).text == "Four"


async def test_a_frozen_ollama_is_noticed_however_long_the_prompt(link, monkeypatch):
    one = link("", STALL, routes={"/api/ps": STALL})
    await one.client.describe(MODEL)
    monkeypatch.setattr(transport, "ANSWER_SECONDS", 0.1)
    with pytest.raises(ServerError, match="stalled"):
        await asyncio.wait_for(one.ask("word " * 5000), 10)


async def test_a_key_is_sent_and_never_repeated(link, api, monkeypatch):
    monkeypatch.setenv("GEMENTO_API_KEY", "sk-hunter2")
    one = link(api, Status(500, "oops sk-hunter2"), Status(400, "x" * 292 + "sk-hunter2"))
    with pytest.raises(ServerError) as caught:
        await one.ask()
    assert one.server.seen[-1][1]["Authorization"] == "Bearer sk-hunter2"
    assert "sk-h" not in f"{caught.value} {one.events}"


async def test_openais_key_goes_only_to_v1_hosts(link, api, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-hunter2")
    one = link(api)
    await one.ask()
    assert ("Authorization" in one.server.seen[-1][1]) == bool(api)


def test_a_mangled_key_is_refused_without_being_shown(monkeypatch):
    monkeypatch.setenv("GEMENTO_API_KEY", "sk-hunter2\nmore")
    with pytest.raises(InputError, match="GEMENTO_API_KEY") as caught:
        connect(unused_url())
    assert "hunter2" not in str(caught.value)


async def test_ollamas_v1_hides_neither_a_cloud_model_nor_an_ignored_option(link):
    tags = [{"name": MODEL}, {"name": "mine:3b", "remote_host": "https://ollama.com:443"}]
    data = [{"id": tag["name"], "owned_by": "library"} for tag in tags]
    one = link("/v1", routes={"/api/tags": {"models": tags}, "/v1/models": {"data": data}})
    assert await one.client.installed() == [MODEL]
    assert (await one.ask(options=Options(min_p=0.1))).left_out == ("min_p",)
