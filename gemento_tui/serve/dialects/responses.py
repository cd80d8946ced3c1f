"""OpenAI's /v1/responses."""

import hashlib
from contextlib import suppress
from itertools import count

from pydantic import Field

from core.basics.errors import InputError
from core.events.kinds import Token
from core.model.base import Message
from core.model.wire import Json, items, mapping
from core.session import Session
from core.text.strings import shorten
from gemento_tui.serve.dialects.base import Dialect, function_json
from gemento_tui.serve.errors import ApiError, unsupported
from gemento_tui.serve.reply import Answer, stored_answer
from gemento_tui.serve.request import Fields, read, refuse
from gemento_tui.serve.runs import Runs, ServedRun

_SEAL = 16
_ECHOED: Json = {
    "instructions": None, "max_output_tokens": None, "metadata": {}, "parallel_tool_calls": True,
    "previous_response_id": None, "temperature": None, "top_p": None, "tool_choice": "auto", "tools": [],
    "text": {"format": {"type": "text"}},
}  # fmt: skip


class _Body(Fields):
    input: str | list[Json] = Field(default_factory=list)
    instructions: str = ""
    previous_response_id: str = ""
    max_output_tokens: int | None = None
    text: Json = Field(default_factory=dict)
    tools: list[Json] = Field(default_factory=list)


class Responses(Dialect):
    def __init__(self, run: ServedRun, body: Json) -> None:
        super().__init__(run, body)
        self._id, self._sequence, self._writing = _response_id(run.session), count(), False
        self._place = {"item_id": f"msg_{run.session.id}", "output_index": 0, "content_index": 0}

    @staticmethod
    def translate(body: Json, runs: Runs) -> Json:
        refuse(body, "background", "conversation", "prompt")
        if "message.output_text.logprobs" in items(body.get("include")):
            raise unsupported("include", "There are no logprobs to include.")
        given = read(_Body, body)
        said = [{"role": "user", "content": given.input}] if isinstance(given.input, str) else given.input
        earlier = _earlier(given.previous_response_id, runs, said) if given.previous_response_id else []
        # Instructions hold for one response alone. They always come first, so that the next can drop them.
        messages: list[Json] = [{"role": "system", "content": given.instructions}, *earlier]
        for number, item in enumerate(said):
            _add_item(item, messages, f"input.{number}.type")
        own = {"max_tokens": given.max_output_tokens, "response_format": given.text.get("format")}
        return mapping(given.model_extra) | own | {"messages": messages, "tools": given.tools}

    def whole(self, answer: Answer) -> Json:
        info, cut = self.run.session.info, answer.finish_reason == "length"
        calls = [
            {"type": "function_call", "id": f"fc_{call.id}", "call_id": call.id, "status": "completed"}
            | function_json(call)
            for call in answer.calls
        ]
        message = self._message("incomplete" if cut else "completed", _part(answer.content))
        usage = {
            "input_tokens": info.prompt_tokens,
            "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
            "output_tokens": info.output_tokens,
            "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": info.prompt_tokens + info.output_tokens,
        }
        return self._response(
            message["status"],
            output=[message, *calls] if answer.content or not calls else calls,
            incomplete_details={"reason": "max_output_tokens"} if cut else None,
            usage=usage,
            **self.facts(),
        )

    def opening(self) -> str:
        response = self._response("in_progress")
        return self._event("created", response=response) + self._event("in_progress", response=response)

    def token(self, token: Token) -> str:
        if token.thinking:
            return self.keep_alive()
        return self._begin() + self._event("output_text.delta", delta=token.text, logprobs=[], **self._place)

    def closing(self, answer: Answer) -> str:
        response, events = self.whole(answer), []
        for index, item in enumerate(response["output"]):
            if item["type"] == "message":
                events += [
                    self._begin(),
                    self._event("output_text.done", text=answer.content, logprobs=[], **self._place),
                    self._event("content_part.done", part=_part(answer.content), **self._place),
                ]
            else:
                place, text = {"item_id": item["id"], "output_index": index}, item["arguments"]
                empty = item | {"arguments": "", "status": "in_progress"}
                events += [
                    self._event("output_item.added", item=empty, output_index=index),
                    self._event("function_call_arguments.delta", delta=text, **place),
                    self._event("function_call_arguments.done", arguments=text, name=item["name"], **place),
                ]
            events.append(self._event("output_item.done", item=item, output_index=index))
        return "".join(events) + self._event(response["status"], response=response)

    def failure(self, error: ApiError) -> str:
        told = error.body()
        failed = self._response("failed", error=told["error"], **self.facts())
        return self.frame(told["error"] | told | {"type": "error"}) + self._event("failed", response=failed)

    def frame(self, data: Json) -> str:
        return f"event: {data['type']}\n" + super().frame(data | {"sequence_number": next(self._sequence)})

    def _event(self, kind: str, **fields: object) -> str:
        return self.frame({"type": f"response.{kind}", **fields})

    def _begin(self) -> str:
        if self._writing:
            return ""
        self._writing = True
        added = self._event("output_item.added", item=self._message("in_progress"), output_index=0)
        return added + self._event("content_part.added", part=_part(""), **self._place)

    def _message(self, status: str, *parts: Json) -> Json:
        head = {"type": "message", "id": self._place["item_id"], "role": "assistant"}
        return head | {"status": status, "content": parts}

    def _response(self, status: str, **fields: object) -> Json:
        echoed = {
            name: default if self.body.get(name) is None else self.body[name]
            for name, default in _ECHOED.items()
        }
        head = {"id": self._id, "object": "response", "created_at": self.created}
        facts = {"model": self.run.request.model, "status": status, "store": self.run.stored}
        empty: Json = {"output": [], "error": None, "incomplete_details": None, "usage": None}
        return head | facts | echoed | empty | fields


def _part(text: str) -> Json:
    return {"type": "output_text", "text": text, "annotations": []}


def _add_item(item: Json, messages: list[Json], param: str) -> None:
    match item.get("type") or "message":
        case "message":
            messages.append(dict(item))
        case "function_call":  # A turn's text and its calls are items of their own.
            if messages[-1].get("role") != "assistant":
                messages.append({"role": "assistant"})
            call = item | {"id": item.get("call_id")}
            messages[-1]["tool_calls"] = [*items(messages[-1].get("tool_calls")), call]
        case "function_call_output":
            messages.append(
                {"role": "tool", "tool_call_id": item.get("call_id"), "content": item.get("output")}
            )
        case "reasoning":
            pass
        case other:
            raise unsupported(param, f"Send messages, calls and outputs, not {shorten(repr(other), 40)}.")


def _response_id(session: Session) -> str:
    """A session's id is short and shown in many places. It must not be enough to have the chat read back."""
    seal = hashlib.sha256(f"{session.id} {session.info.created_at}".encode()).hexdigest()[:_SEAL]
    return f"resp_{session.id}{seal}"


def _earlier(key: str, runs: Runs, said: list[Json]) -> list[Json]:
    """The chat up to and with that response."""
    with suppress(InputError, ApiError):
        session = runs.open(key.removeprefix("resp_")[:-_SEAL])
        if _response_id(session) == key:
            task = session.setup.task
            # A person may have gone on with the session since, which is no part of the response.
            later = (step.number - 1 for step in session.steps if step.kind == "follow-up")
            answer = stored_answer(session, next(later, len(session.steps)))
            # With parallel calls off, the client was shown only the first.
            answered = [item.get("call_id") for item in said]
            calls = tuple(call for call in answer.calls if call.id in answered)
            reply = Message(role="assistant", content=task.prefill + answer.content, tool_calls=calls)
            chat = (*task.history[1:], Message(role="user", content=task.prompt), *task.tool_turns, reply)
            return [message.model_dump(mode="json") for message in chat]
    message = f"There is no stored response {shorten(key, 80)!r}. Send the whole conversation as input."
    raise ApiError(400, message, "previous_response_not_found", param="previous_response_id")
