import asyncio
import threading
import time
from email.utils import formatdate

import pytest

from core.basics.errors import ServerError
from core.events.kinds import Waiting
from core.model import faults, streaming
from tests.support.model_server import STALL, Say, Status, events, listing, prompt_of


async def test_a_turn_in_the_queue_costs_no_deadline_and_is_told_apart(link, api, monkeypatch):
    monkeypatch.setattr(streaming, "FIRST_TOKEN_SECONDS", 1)
    one = link(api, "a b c d e f", delay=0.05, slots=1)
    replies = await asyncio.gather(*(one.ask(deadline=1) for _ in range(6)))
    assert [reply.finish for reply in replies] == ["stop"] * 6
    last = max(replies, key=lambda reply: reply.queued_seconds)
    assert last.queued_seconds > max(1, last.seconds)
    assert Waiting("waiting behind other calls") in one.events


async def test_a_short_call_waits_out_a_long_prompt_ahead_of_it(link, monkeypatch):
    monkeypatch.setattr(streaming, "FIRST_TOKEN_SECONDS", 0.3)
    one = link("", Say("long", wait=0.8), "short", slots=1)
    long = asyncio.create_task(one.ask("word " * 1000))
    while not one.server.requests:
        await asyncio.sleep(0.01)
    assert [(await one.ask("")).text, (await long).text] == ["short", "long"]


async def test_calls_served_side_by_side_were_not_queued(link, monkeypatch):
    monkeypatch.setattr(streaming, "WATCH_SECONDS", 1)
    one = link("/v1", "a b c d e f", delay=0.05)
    replies = await asyncio.gather(*(one.ask() for _ in range(3)))
    assert [reply.queued_seconds for reply in replies] == [0, 0, 0]


async def test_the_servers_clock_shows_a_wait_behind_another_program(link):
    def script(_):
        time.sleep(0.3)
        return events(
            {"choices": [{"delta": {"content": "4"}}], "timings": {"prompt_ms": 20, "predicted_ms": 30}}
        )

    reply = await link("/v1", script=script).ask()
    assert reply.queued_seconds >= 0.25
    assert (reply.read_seconds, reply.write_seconds) == (0.02, 0.03)


@pytest.mark.parametrize(
    ("told", "cached"),
    [
        ({"timings": {"cache_n": 0}}, 0),
        ({"usage": {"prompt_tokens_details": {"cached_tokens": 7}}}, 7),
        ({}, None),
    ],
)
async def test_the_tokens_that_a_server_had_cached_are_kept(link, told, cached):
    reply = await link(
        "/v1", script=lambda _: events({"choices": [{"delta": {"content": "4"}}], **told})
    ).ask()
    assert reply.cached_tokens == cached


@pytest.mark.parametrize("working", [True, False])
async def test_llama_cpp_is_waited_for_only_while_it_works_for_other_programs(link, working):
    def slots(_):
        return [{"is_processing": True, "n_decoded": time.time() * working}]

    routes = listing(owned_by="llamacpp") | {"/slots?model=scripted%3A1b": slots}
    call = link("/v1", Say("OK", wait=1.2), routes=routes).ask(deadline=0.5)
    [result] = await asyncio.gather(call, return_exceptions=True)
    assert result.text == "OK" if working else "stalled" in str(result)


@pytest.mark.parametrize(("busy", "allowed", "waited"), [(2, 9, True), (1, 9, False), (2, 0.05, False)])
async def test_llama_cpp_may_pause_a_reply_to_read_other_prompts(link, monkeypatch, busy, allowed, waited):
    monkeypatch.setattr(streaming, "STALL_SECONDS", 0.1)
    monkeypatch.setattr(streaming, "SHARED_SECONDS", allowed)
    slots = [{"is_processing": number < busy} for number in range(4)]
    routes = listing(owned_by="llamacpp") | {"/slots?model=scripted%3A1b": lambda _: slots}
    call = link("/v1", Say("a b"), routes=routes, delay=0.4).ask()
    [result] = await asyncio.gather(call, return_exceptions=True)
    assert result.text == "a b" if waited else "stalled" in str(result)


async def test_calls_that_are_paused_together_ask_about_it_together(link, monkeypatch):
    monkeypatch.setattr(streaming, "STALL_SECONDS", 0.1)
    monkeypatch.setattr(streaming, "WATCH_SECONDS", 0.1)
    asked = []

    def slots(_):
        asked.append(time.monotonic())
        return [{"is_processing": True}] * 2

    routes = listing(owned_by="llamacpp") | {"/slots?model=scripted%3A1b": slots}
    one = link("/v1", "a b", routes=routes, delay=0.6)
    assert {reply.text for reply in await asyncio.gather(*(one.ask() for _ in range(20)))} == {"a b"}
    # One question for the calls that wait to start, and one for those that have started.
    assert len(asked) <= 2 * (1 + (asked[-1] - asked[0]) / 0.1)


async def test_a_dead_server_fails_its_whole_queue(link, api):
    one = link(api, "OK", STALL, slots=1)
    calls = asyncio.gather(*(one.ask(deadline=0.5) for _ in range(4)), return_exceptions=True)
    assert sum("stalled" in str(result) for result in await asyncio.wait_for(calls, 10)) >= 3


async def test_no_call_waits_for_a_connection(link):
    all_here = threading.Barrier(110, timeout=20)
    one = link("", script=lambda _: str(all_here.wait()))
    await one.client.describe(one.server.models[0])
    assert len({reply.text for reply in await asyncio.gather(*(one.ask() for _ in range(110)))}) == 110


async def test_a_server_busy_with_our_own_calls_uses_up_no_tries(link, monkeypatch):
    monkeypatch.setattr(faults, "RETRY_DELAYS", (0.2,))
    refusals = iter([Status(503)] * 4)
    one = link(
        "",
        script=lambda body: next(refusals, "OK") if prompt_of(body) else Say("a b ", end="endless"),
        delay=0.01,
    )
    ahead = asyncio.create_task(one.ask(""))
    reply = await one.ask()
    ahead.cancel()
    assert reply.text == "OK"
    assert reply.queued_seconds >= 0.8


async def test_retry_after_is_honoured_and_is_not_the_models_time(link, api):
    reply = await link(api, Status(429, retry_after="0.3"), Status(503, retry_after="soon"), "OK").ask()
    assert reply.queued_seconds >= 0.3


@pytest.mark.parametrize("dated", [False, True])
async def test_a_wait_of_hours_is_an_error_at_once(link, dated):
    one = link(
        "/v1", Status(429, retry_after=formatdate(time.time() + 7250, usegmt=True) if dated else "7250")
    )
    with pytest.raises(ServerError, match=r"asks for 7,2\d\d s"):
        await one.ask()
    assert len(one.server.requests) == 1
