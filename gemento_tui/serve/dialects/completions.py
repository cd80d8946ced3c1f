"""OpenAI's /v1/chat/completions, and its older /v1/completions."""

from core.events.kinds import Token
from core.model.wire import Json
from gemento_tui.serve.dialects.base import Dialect, function_json
from gemento_tui.serve.errors import invalid
from gemento_tui.serve.reply import Answer
from gemento_tui.serve.runs import Runs


class ChatCompletion(Dialect):
    prefix, kind, chunk_kind = "chatcmpl", "chat.completion", "chat.completion.chunk"

    @staticmethod
    def translate(body: Json, runs: Runs) -> Json:
        return body

    def whole(self, answer: Answer) -> Json:
        content = answer.content or (None if answer.calls else "")
        message: Json = {"role": "assistant", "content": content, "refusal": None}
        more = {"reasoning_content": answer.thinking, "tool_calls": _calls(answer)}
        message |= {name: value for name, value in more.items() if value}
        return self._json(self.kind, self._choice("message", message), answer) | self._usage() | self.facts()

    def opening(self) -> str:
        return self.frame(self._chunk({"role": "assistant"}))

    def token(self, token: Token) -> str:
        return self.frame(self._chunk({"reasoning_content" if token.thinking else "content": token.text}))

    def closing(self, answer: Answer) -> str:
        chunks = [
            self._chunk({"tool_calls": [{"index": at, **call}]}) for at, call in enumerate(_calls(answer))
        ]
        chunks.append(self._chunk({}, answer) | self.facts())
        if self.run.request.stream_options.get("include_usage"):
            chunks.append(chunks[-1] | {"choices": []} | self._usage())
        return "".join(map(self.frame, chunks)) + "data: [DONE]\n\n"

    def _choice(self, key: str, message: Json) -> Json:
        return {key: message}

    def _chunk(self, delta: Json, answer: Answer | None = None) -> Json:
        return self._json(self.chunk_kind, self._choice("delta", delta), answer)

    def _json(self, kind: str, choice: Json, answer: Answer | None) -> Json:
        choice = {"index": 0, **choice, "logprobs": None, "finish_reason": answer and answer.finish_reason}
        head = {"id": f"{self.prefix}-{self.run.session.id}", "object": kind, "created": self.created}
        return head | {"model": self.run.request.model, "choices": [choice]}

    def _usage(self) -> Json:
        read, written = self.run.session.info.prompt_tokens, self.run.session.info.output_tokens
        return {
            "usage": {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
        }


class TextCompletion(ChatCompletion):
    prefix, kind, chunk_kind = "cmpl", "text_completion", "text_completion"

    @staticmethod
    def translate(body: Json, runs: Runs) -> Json:
        match body:
            case {"prompt": str(prompt) | [str(prompt)], **rest} if prompt.strip():
                return rest | {"messages": [{"role": "user", "content": prompt}], "tools": None}
        raise invalid("prompt", "it must be one text, and not empty, token ids or a batch")

    def _choice(self, key: str, message: Json) -> Json:
        return {"text": message.get("content") or ""}


def _calls(answer: Answer) -> list[Json]:
    return [{"id": call.id, "type": "function", "function": function_json(call)} for call in answer.calls]
