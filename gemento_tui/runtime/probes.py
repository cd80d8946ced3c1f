"""Short calls that try what a run relies on, through the client that a run uses."""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Any

from core.basics.errors import RunError
from core.engine.calling.written import written_calls
from core.events.kinds import ignore
from core.model.base import Message, Model, ModelInfo, Options, Reply, Request, ToolSpec
from core.model.faults import ToolsRefusedError
from core.model.quirks import breaks_schema
from core.text.json_data import record_of

# The question does not hint at this form, so only a server that applies it will give it.
_SCHEMA = record_of({"hue": {"type": "string", "enum": ["green", "red"]}})
_TOOL = ToolSpec(
    name="tide_time",
    description="Tell the time of the next high tide at a harbour.",
    parameters=record_of({"harbour": {"type": "string"}}),
)


@dataclass(frozen=True)
class Finding:
    name: str
    ok: bool
    detail: str
    fix: str = ""
    """With `ok`, advice: runs work, though less well than they could."""


class Probes:
    def __init__(self, client: Model, info: ModelInfo, context: int | None) -> None:
        self._client, self._info = client, info
        # The context of a run, as Ollama would load the model again for another.
        wanted = context or Options().num_ctx
        self._options = Options(num_ctx=min(wanted, info.context or wanted), num_predict=48, temperature=0)

    async def run(self) -> AsyncIterator[Finding]:
        """A model that fails a plain call is not tried further."""
        probes = {
            "schema": self._schema,
            "tools": self._tools,
            "logprobs": self._odds,
            "parallel": self._parallel,
        }
        try:
            reply = await self._ask("What is 17 plus 25? Give only the number.")
        except RunError as error:
            yield Finding("reply", False, error.cause, error.hint)
            return
        yield _plain(reply)
        yield _thinking(reply)
        for name, probe in probes.items():
            try:
                yield await probe()
            except RunError as error:
                yield Finding(name, False, error.cause, error.hint)

    async def _schema(self) -> Finding:
        request = self._request("What colour is grass?", format=_SCHEMA)
        reply = await self._client.chat(request, ignore)
        if "format" not in reply.left_out and not breaks_schema(reply, request):
            return Finding("schema", True, "replies are held to a schema")
        detail = (
            "The server does not apply a schema, so the lab puts it in the prompt, where it may be missed."
        )
        if self._info.thinking:
            fix = "Upgrade the server: Ollama before 0.31.2 does this for some models that can think."
            return Finding("schema", False, detail, fix)
        fix = "A server with structured output gives fewer unusable replies."
        return Finding("schema", True, detail, fix)

    async def _tools(self) -> Finding:
        prompted = "none native; tools are offered in the prompt"
        if not self._info.tools:
            return Finding("tools", True, prompted)
        try:
            reply = await self._ask("When is the next high tide at Dover? Use the tool.", tools=(_TOOL,))
        except ToolsRefusedError as error:
            fix = "For native calls, start llama.cpp with --jinja, or vLLM with --enable-auto-tool-choice."
            return Finding("tools", True, f"{prompted}. {error.cause}", fix)
        if reply.tool_calls:
            return Finding("tools", True, "the model made a native call")
        if not reply.malformed and written_calls(reply.text, {_TOOL.name: _TOOL.parameters}):
            return Finding("tools", True, "the model's call came as text, which the lab reads")
        detail = f"The model made no usable call when asked for one. {reply.malformed}".strip()
        fix = "Try --set native_calls=false, which offers tools in the prompt."
        return Finding("tools", True, detail, fix)

    async def _odds(self) -> Finding:
        options = self._options.replace(num_predict=2)
        if (await self._ask("Is ice cold? Reply Yes or No.", odds=True, options=options)).odds:
            return Finding("logprobs", True, "ratings use the odds of Yes and No")
        fix = "A server that gives logprobs makes `auto` a better judge of claims."
        return Finding("logprobs", True, "The server gave none, so ratings go by the word alone.", fix)

    async def _parallel(self) -> Finding:
        options = self._options.replace(num_predict=16)
        calls = (self._ask(f"Count from {start} to 99.", options=options) for start in (1, 2))
        replies = await asyncio.gather(*calls)
        first, second = sorted(replies, key=lambda reply: reply.queued_seconds)
        if second.queued_seconds - first.queued_seconds <= 0.8 * first.seconds:
            return Finding("parallel", True, "two calls were served at once")
        fix = "For --jobs to save time, raise OLLAMA_NUM_PARALLEL, or llama.cpp's -np."
        return Finding("parallel", True, "Calls are served one at a time. Waiting costs no score.", fix)

    async def _ask(self, prompt: str, **changes: Any) -> Reply:
        return await self._client.chat(self._request(prompt, **changes), ignore)

    def _request(self, prompt: str, **changes: Any) -> Request:
        messages = (Message(role="user", content=prompt),)
        return Request(model=self._info.name, messages=messages, options=self._options).replace(**changes)


def _plain(reply: Reply) -> Finding:
    detail = f"answered in {reply.seconds:.1f} s"
    if reply.left_out:
        fix = "Runs leave these out, so the server's own values apply."
        return Finding("reply", True, f"{detail}; the server refuses {', '.join(reply.left_out)}", fix)
    return Finding("reply", True, detail)


def _thinking(reply: Reply) -> Finding:
    if reply.thought_anyway:
        fix = "Calls get room for it, and reports say so. Only another model or server setting can stop it."
        return Finding("thinking", True, "The model thinks even when asked not to.", fix)
    return Finding("thinking", True, "off when asked")
