"""Running a plug-in's check or reader, and making an `Outcome` of what it returns."""

import inspect
from dataclasses import replace

from core.basics.threads import in_background
from core.engine.context import Outcome, StepContext
from core.engine.flows import concluded
from core.memory.changes import diff, replay
from core.memory.tattoo import State, Tattoo
from core.plugins.parts import Done, Hook
from core.text.strings import storable


async def run_check(ctx: StepContext) -> Outcome:
    hook = ctx.registry.checks[ctx.turn.stage.check or ""]
    if inspect.iscoroutinefunction(hook.function):
        with hook.blamed():
            result = await hook(ctx)
    else:  # A plain function may take its time, as in running a test suite, while other runs go on.
        result = await in_background(lambda: hook(ctx))
    if result is None or result is True:
        return Outcome(ctx.tattoo, "The answer passes.", verdict="pass")
    if result is False or isinstance(result, str):
        reason = storable(result or "").strip() or f"The answer does not pass {ctx.turn.stage.check}."
        return Outcome(ctx.tattoo.replace(critique=reason), reason, verdict="fail")
    if isinstance(result, Done):
        result = concluded(result, ctx.tattoo)
    if isinstance(result, State):
        with hook.blamed():
            result = ctx.tattoo.keep(result)
    if isinstance(result, Tattoo):
        result = Outcome(result, "Changed the Tattoo." if result != ctx.tattoo else "Nothing to change.")
    return _vetted(result, hook, ctx, "None, a reason, a State, a Tattoo or an Outcome")


def read_reply(ctx: StepContext, reply: str, tattoo: Tattoo) -> Outcome:
    """`tattoo` has the turn's tool results in it."""
    kind = ctx.reply_kind
    result = kind.read(ctx, reply=reply, tattoo=tattoo)
    if isinstance(result, str):
        result = tattoo.answered(result)
    if isinstance(result, State):
        with kind.read.blamed():
            result = tattoo.keep(result)
    if isinstance(result, Tattoo):
        result = Outcome(result, reply, attempt=kind.answers or result.answer != tattoo.answer)
    return _vetted(result, kind.read, ctx, "the answer, a State, a Tattoo or an Outcome")


def without_reply(ctx: StepContext, outcome: Outcome) -> Outcome:
    """Let the reply kind note in its state that the role gave nothing usable."""
    hook = ctx.reply_kind.unusable
    return replace(outcome, tattoo=outcome.tattoo.keep(hook(ctx))) if hook else outcome


def _vetted(result: object, hook: Hook, ctx: StepContext, allowed: str) -> Outcome:
    """A step that could not be read back would make its whole session unreadable."""
    if not isinstance(result, Outcome):
        raise hook.fault(f"it returned {type(result).__name__}, not {allowed}")
    with hook.blamed():
        if result.verdict not in (None, "pass", "fail"):
            raise ValueError(f"the verdict {result.verdict!r} is not 'pass', 'fail' or None")
        if result.rank is not None and not -1 <= result.rank <= 1:
            raise ValueError(f"the rank {result.rank!r} is not from 0 to 1")
        if unknown := vars(result.tattoo).keys() - Tattoo.model_fields.keys():
            raise ValueError(f"a Tattoo has no field {min(unknown)!r}")
        changes = diff(ctx.tattoo, result.tattoo)
        changes.model_dump_json()
        touched = tuple(filter(None, map(ctx.tattoo.find, changes.changed)))
        trial = ctx.tattoo.replace(assertions=touched, memory=())
        replay(trial, [changes.replace(removed=(), order=(), state=())])
        return replace(result, summary=storable(result.summary))
