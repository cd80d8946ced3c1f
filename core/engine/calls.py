"""One model call on a role's behalf: its options, seed and deadline, and its record."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from core.basics.errors import ContextOverflowError
from core.basics.limits import LARGEST_SEED
from core.engine.context import StepContext
from core.engine.state import Call
from core.model.base import LEAST_ROOM, SLOWEST_READ, Message, Model, ModelInfo, Reply, Request, ToolSpec
from core.model.keys import same_server
from core.text.strings import estimate_tokens

_SEED_STRIDE = 7919
_WARMEST = 0.8


@dataclass(frozen=True)
class Caller:
    ctx: StepContext
    connection: Model
    info: ModelInfo
    model: str
    host: str | None

    @classmethod
    async def open(cls, ctx: StepContext) -> "Caller":
        setup, stage = ctx.state.setup, ctx.turn.stage
        model, host = stage.model or setup.model, stage.host or setup.host
        outermost = ctx.turn
        while outermost.parent:  # An inner recipe's setup has the host of the stage that runs it.
            outermost = outermost.parent
        users = outermost.state.setup.host
        named = host == users or bool(host and users and same_server(host, users))
        connection = await ctx.resources.connect(host, named)
        return cls(ctx, connection, await connection.describe(model), model, host)

    @property
    def context_tokens(self) -> int:
        wanted = self.ctx.recipe.options.num_ctx
        return min(wanted, self.info.context or wanted)

    @property
    def calls_left(self) -> float:
        allowed = self.ctx.recipe.budget.calls
        return float("inf") if allowed is None else allowed - self._calls_made

    def request(
        self,
        messages: Sequence[Message],
        *,
        schema: dict[str, Any] | None = None,
        tools: Sequence[ToolSpec] = (),
        retry: int = 0,
    ) -> Request:
        setup, stage = self.ctx.state.setup, self.ctx.turn.stage
        options = setup.recipe.options
        temperature = options.temperature if stage.temperature is None else stage.temperature
        if stage.warming:
            warmed = temperature + stage.warming * max(self.ctx.loop - 1, 0)
            temperature = max(temperature, min(round(warmed, 2), _WARMEST))
        think = options.think and not retry  # Thinking is what most often uses a reply up.
        reply_tokens = stage.max_tokens or options.num_predict
        reading = sum(estimate_tokens(message.content) for message in messages) / SLOWEST_READ
        return Request(
            model=self.model,
            messages=tuple(messages),
            options=options.replace(
                num_ctx=self.context_tokens,
                num_predict=reply_tokens,
                temperature=max(temperature, 0.6) if retry else temperature,
                # Counted in calls, so that pausing, editing and forking leave later seeds as they were.
                seed=(setup.seed + _SEED_STRIDE * self._calls_made) % (LARGEST_SEED + 1),
                think=think,
            ),
            format=schema,
            tools=tuple(tools),
            odds=self.ctx.reply_kind.odds,
            figures=self.ctx.reply_kind.figures and not tools,  # llama.cpp refuses the two together.
            stop=() if schema or tools else stage.stop_at,
            prefill=self.ctx.task.prefill if self.ctx.reply_kind.answers and not schema else "",
            deadline=setup.recipe.budget.call_seconds + int(reading),
        )

    async def send(self, request: Request) -> Reply:
        reply = await self.connection.chat(request, self.ctx.emit)
        used = reply.prompt_tokens + reply.output_tokens
        if (
            reply.finish == "length"
            and used >= self.context_tokens - 1
            and reply.output_tokens < min(reply.prompt_tokens, request.options.num_predict or LEAST_ROOM)
        ):
            raise ContextOverflowError(
                f"The prompt left no room for the reply in a context of {self.context_tokens:,} tokens.",
                "Resume with a larger --context.",
            )
        self.ctx.calls.append(Call(request=request, reply=reply, host=self.host, digest=self.info.digest))
        return reply

    def reject(self, problem: str) -> None:
        """Note on the latest call why its reply could not be used."""
        self.ctx.calls[-1] = self.ctx.calls[-1].replace(problem=problem)

    @property
    def _calls_made(self) -> int:
        return self.ctx.progress.usage.calls + len(self.ctx.calls)
