"""The JSON of a completion, whole or as the chunks of a stream."""

import json
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from core.engine.remembered import needs_choosing
from core.session.standing import standing
from gemento_tui.serve.reply import Answer
from gemento_tui.serve.runs import ServedRun

Json = dict[str, Any]
KEEP_ALIVE = b": working\n\n"
DONE = b"data: [DONE]\n\n"


def event(data: Json) -> bytes:
    # ASCII escapes: some clients also end a line at U+2028 or U+0085.
    return f"data: {json.dumps(data)}\n\n".encode()


def headers(run: ServedRun) -> dict[str, str]:
    return {"X-Gemento-Session": run.session.id} if run.stored else {}


def facts(run: ServedRun) -> Json:
    """Our own field, beside OpenAI's."""
    session = run.session
    return {
        "gemento": {
            "session": session.id if run.stored else None,
            "settled": session.state.progress.settled,
            "standing": standing(session.setup.recipe, session.steps),
            "stop_reason": session.info.stop_reason,
            "calls": session.info.calls,
            "seed": session.info.seed,
            "whole_history": not needs_choosing(session.state_at(0)),
        }
    }


def completion(run: ServedRun, answer: Answer) -> Json:
    message: Json = {"role": "assistant", "content": answer.content, "refusal": None}
    if answer.calls:
        message["tool_calls"] = answer.calls
    choice = {"index": 0, "message": message, "logprobs": None, "finish_reason": answer.finish_reason}
    return _head(run, "chat.completion") | {"choices": [choice], "usage": _usage(run)} | facts(run)


def first_chunk(run: ServedRun) -> Json:
    return _chunk(run, {"role": "assistant"})


def last_chunks(run: ServedRun, answer: Answer) -> Iterator[Json]:
    if answer.content is not None:
        yield _chunk(run, {"content": answer.content})
    for index, call in enumerate(answer.calls):
        yield _chunk(run, {"tool_calls": [{"index": index, **call}]})
    yield _chunk(run, {}, answer.finish_reason) | facts(run)
    if run.request.stream_options.include_usage:
        yield _chunk(run, {}) | {"choices": [], "usage": _usage(run)} | facts(run)


def _chunk(run: ServedRun, delta: Json, finish_reason: str | None = None) -> Json:
    choice = {"index": 0, "delta": delta, "logprobs": None, "finish_reason": finish_reason}
    return _head(run, "chat.completion.chunk") | {"choices": [choice]}


def _head(run: ServedRun, kind: str) -> Json:
    info = run.session.info
    created = int(datetime.fromisoformat(info.created_at).timestamp())
    return {"id": f"chatcmpl-{info.id}", "object": kind, "created": created, "model": run.request.model}


def _usage(run: ServedRun) -> Json:
    read, written = run.session.info.prompt_tokens, run.session.info.output_tokens
    return {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
