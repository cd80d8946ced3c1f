import asyncio

import openai
import pytest

from tests.serve.test_tools import RAIN, TOOLS
from tests.support.model_server import Say


async def test_tokens_arrive_while_the_model_still_writes(serve):
    served = await serve([Say("One two", thinking="Hm", end="stall")])
    async with await served.ask(stream=True) as stream, asyncio.timeout(20):
        deltas = [(await anext(stream)).choices[0].delta.to_dict() for _ in range(4)]
    assert deltas == [
        {"role": "assistant"},
        {"reasoning_content": "Hm"},
        {"content": "One"},
        {"content": " two"},
    ]


async def test_a_stream_says_what_the_whole_reply_would(serve):
    cases = [
        ("\n\n    return x\n", [], "    return x", "stop"),
        (" Hello there ", [], "Hello there", "stop"),
        ("<think> so </think>\n\nFour it is", [], "Four it is", "stop"),
        ("It is THE END of it", ["THE END"], "It is ", "stop"),
        ("It is THE finish THE", ["THE END"], "It is THE finish THE", "stop"),
        (Say("On and o", end="length"), [], "On and o", "length"),
    ]
    served = await serve([said for said, *_ in cases for _ in range(2)])
    for _, stop, text, ending in cases:
        whole = (await served.ask(stop=stop)).choices[0]
        pieces, streamed = await served.pieces(stop=stop)
        assert (whole.message.content, whole.finish_reason) == ("".join(pieces), streamed) == (text, ending)
        assert len(pieces) > 1


async def test_nothing_is_sent_that_a_later_step_may_replace(serve):
    served = await serve(["It is 41", "It is 42"])
    assert await served.pieces(model="vote") == (["It is 42"], "stop")


async def test_after_a_fault_a_stream_goes_on_only_with_the_same_words(serve):
    broken = Say("It is", end="cut")
    served = await serve([broken, "It is four.", broken, "Four."])
    assert await served.pieces() == (["It", " is", " four."], "stop")
    with pytest.raises(openai.APIError, match="broke off midway"):
        await served.pieces()


async def test_words_beside_a_call_that_is_tried_again_stand(serve):
    bad = Say("One moment.", calls=[("snow", {})])
    served = await serve(
        [bad, Say("Sorry.", calls=RAIN.calls), bad, "It will.", Say("So I", end="length"), "No"]
    )
    assert await served.pieces(tools=TOOLS) == (["One", " moment."], "tool_calls")
    assert await served.pieces(tools=TOOLS) == (["One", " moment.", "\n\nIt will."], "stop")
    assert await served.pieces(tools=TOOLS) == (["So", " I"], "length")
