"""What each API has to supply."""

import json
from abc import ABC, abstractmethod
from datetime import datetime

from core.engine.remembered import needs_choosing
from core.events.kinds import Token
from core.model.base import ToolRequest
from core.model.wire import Json
from core.session.standing import standing
from gemento_tui.serve.errors import ApiError
from gemento_tui.serve.reply import Answer
from gemento_tui.serve.runs import Runs, ServedRun


def function_json(call: ToolRequest) -> Json:
    return {"name": call.name, "arguments": json.dumps(call.arguments, ensure_ascii=False)}


class Dialect(ABC):
    """An instance words one reply: whole, or as the pieces of a stream. The defaults are OpenAI's."""

    media_type = "text/event-stream"

    def __init__(self, run: ServedRun, body: Json) -> None:
        self.run, self.body = run, body
        self.created = int(datetime.fromisoformat(run.session.info.created_at).timestamp())

    @staticmethod
    @abstractmethod
    def translate(body: Json, runs: Runs) -> Json:
        """The body of a chat completion that asks the same."""

    @staticmethod
    def without_run(body: Json, runs: Runs) -> Json | None:
        """The reply, if the request asks nothing of a model."""
        return None

    @abstractmethod
    def whole(self, answer: Answer) -> Json: ...

    def opening(self) -> str:
        return ""

    @abstractmethod
    def token(self, token: Token) -> str: ...

    def keep_alive(self) -> str:
        return ": working\n\n"

    @abstractmethod
    def closing(self, answer: Answer) -> str:
        """What follows the last of the text."""

    def failure(self, error: ApiError) -> str:
        return self.frame(error.body() | self.facts())

    def frame(self, data: Json) -> str:
        # ASCII escapes: some clients also end a line at U+2028 or U+0085.
        return f"data: {json.dumps(data)}\n\n"

    def facts(self) -> Json:
        """Our own field, beside the API's."""
        session = self.run.session
        facts = {
            "session": session.id if self.run.stored else None,
            "settled": session.state.progress.settled,
            "standing": standing(session.setup.recipe, session.steps),
            **session.info.model_dump(include={"stop_reason", "calls", "seed"}),
            "whole_history": not needs_choosing(session.state_at(0)),
            "ignored": self.run.request.ignored,
        }
        return {"gemento": facts}
