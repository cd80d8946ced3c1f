"""Ollama's /api/chat and /api/generate."""

import json
import time

from pydantic import Field

from core.events.kinds import Token
from core.model.wire import Json, items, mapping
from core.store.sessions import now
from gemento_tui.serve.dialects.base import Dialect
from gemento_tui.serve.errors import ApiError
from gemento_tui.serve.reply import Answer
from gemento_tui.serve.request import Fields, read, refuse
from gemento_tui.serve.runs import Runs, ServedRun


class _Body(Fields):
    model: str
    messages: list[Json] = Field(default_factory=list)
    prompt: str = ""
    system: str = ""
    options: Json = Field(default_factory=dict)
    format: Json | str = ""
    stream: bool = True


class OllamaChat(Dialect):
    media_type = "application/x-ndjson"

    def __init__(self, run: ServedRun, body: Json) -> None:
        super().__init__(run, body)
        self._began = time.monotonic_ns()

    @staticmethod
    def without_run(body: Json, runs: Runs) -> Json | None:
        """An empty request asks Ollama to load a model, or to unload it."""
        if body.get("messages") or body.get("prompt") or body.get("images") or body.get("suffix"):
            return None
        runs.catalogue.find(model := read(_Body, body).model)
        said = {"message": {"role": "assistant", "content": ""}, "response": ""}
        reason = "unload" if body.get("keep_alive") in (0, "0", "0s") else "load"
        return {"model": model, "created_at": now(), **said, "done": True, "done_reason": reason}

    @staticmethod
    def translate(body: Json, runs: Runs) -> Json:
        refuse(body, "raw", "template", "context")
        given = read(_Body, body)
        options, wanted = dict(given.options), given.format
        form = {"type": "json_schema", "schema": wanted} if isinstance(wanted, dict) else {"type": wanted}
        asked = [{"role": "system", "content": given.system}] * bool(given.system)
        own = {
            "model": given.model,
            "messages": _with_ids(given.messages) or [*asked, {"role": "user", "content": given.prompt}],
            "stream": given.stream,
            "max_tokens": options.pop("num_predict", None),
            "num_ctx": options.pop("num_ctx", None) or None,
            "seed": None if options.get("seed") == -1 else options.get("seed"),
            "response_format": {"type": "json_object"} if wanted == "json" else form if wanted else None,
        }
        return options | mapping(given.model_extra) | own

    def whole(self, answer: Answer) -> Json:
        return self._part(answer) | self._end(answer)

    def token(self, token: Token) -> str:
        part = Answer("stop", thinking=token.text) if token.thinking else Answer("stop", token.text)
        return self.frame(self._part(part))

    def keep_alive(self) -> str:
        return self.token(Token(""))

    def closing(self, answer: Answer) -> str:
        calls = self.frame(self._part(Answer("stop", calls=answer.calls))) if answer.calls else ""
        return calls + self.frame(self._part(Answer("stop")) | self._end(answer))

    def failure(self, error: ApiError) -> str:
        return self.frame({"error": str(error)} | self.facts())

    def frame(self, data: Json) -> str:
        return json.dumps(data) + "\n"

    def _said(self, text: str, more: Json) -> Json:
        return {"message": {"role": "assistant", "content": text} | more}

    def _part(self, answer: Answer) -> Json:
        calls = [
            {"id": call.id, "function": {"index": index, "name": call.name, "arguments": call.arguments}}
            for index, call in enumerate(answer.calls)
        ]
        more = {"thinking": answer.thinking, "tool_calls": calls}
        said = self._said(answer.content, {name: value for name, value in more.items() if value})
        return {"model": self.run.request.model, "created_at": now(), "done": False} | said

    def _end(self, answer: Answer) -> Json:
        session = self.run.session
        replies = [call.reply for step in session.steps for call in step.calls]
        return {
            "done": True,
            "done_reason": "length" if answer.finish_reason == "length" else "stop",
            "total_duration": time.monotonic_ns() - self._began,
            "load_duration": int(1e9 * sum(reply.load_seconds for reply in replies)),
            "prompt_eval_count": session.info.prompt_tokens,
            "prompt_eval_duration": int(1e9 * sum(reply.read_seconds for reply in replies)),
            "eval_count": session.info.output_tokens,
            "eval_duration": int(1e9 * sum(reply.write_seconds for reply in replies)),
        } | self.facts()


class OllamaGenerate(OllamaChat):
    def _said(self, text: str, more: Json) -> Json:
        return {"response": text} | more


def _with_ids(messages: list[Json]) -> list[Json]:
    """Calls need no id here. A result belongs to the first open call of its name, or else to the first."""
    waiting: list[Json] = []
    tied = []
    for number, message in enumerate(messages):
        if calls := items(message.get("tool_calls")):
            ids = (mapping(call).get("id") or f"call_{number}_{at}" for at, call in enumerate(calls))
            waiting = [mapping(call) | {"id": key} for call, key in zip(calls, ids, strict=True)]
            message = message | {"tool_calls": waiting.copy()}
        elif message.get("role") == "tool":
            name = message.get("tool_name") or message.get("name")
            meant = [call for call in waiting if call["id"] == message.get("tool_call_id")]
            meant += [call for call in waiting if mapping(call.get("function")).get("name") == name] + waiting
            if meant:
                waiting.remove(meant[0])
                message = message | {"tool_call_id": meant[0]["id"]}
            else:
                message = message | {"role": "user", "name": f"Result of {name or 'the call'}"}
        tied.append(message)
    return tied
