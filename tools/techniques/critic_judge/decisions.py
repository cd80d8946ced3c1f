"""Decisions: small bounded JSON, with the reasoning first so that the model thinks before it decides."""

import re
from typing import Any

from core.basics.errors import UnusableReplyError
from core.engine.context import Outcome, StepContext
from core.engine.prompts import shown_assertions
from core.memory.tattoo import Assertion, Tattoo
from core.plugins.declare import reply_kind
from core.text.json_data import record_of
from core.text.json_reader import read_object
from core.text.strings import shorten

# Asked for a "reason", a small model assumes a fault; asked for a "check", it writes an identifier.
_DECISION = {
    "analysis": {"type": "string", "minLength": 30, "maxLength": 200},
    "correct": {"type": "boolean"},
}
_YES = {"true", "yes", "correct", "1"}
_NO = {"false", "no", "incorrect", "wrong", "0"}


def review_schema(ctx: StepContext) -> dict[str, Any]:
    properties: dict[str, Any] = dict(_DECISION)
    if ids := [assertion.id for assertion in _open_to_review(ctx)]:
        properties["wrong"] = {"type": "array", "items": {"type": "string", "enum": ids}, "maxItems": 3}
    return record_of(properties)


@reply_kind(schema=review_schema)
def review(reply: str, ctx: StepContext, tattoo: Tattoo) -> Outcome:
    """A Critic's word: whether the work holds, and if not, which assertions are wrong."""
    correct, reason, found = _decision(reply)
    named = set(re.findall(r"[\w.-]+", str(found.get("wrong", "")).lower()))
    # The schema makes it fill `wrong` either way; the list counts only where it found fault.
    wrong = [a.id for a in _open_to_review(ctx) if not correct and named & {a.id.lower(), a.id.lstrip("a")}]
    for key in wrong:
        tattoo = tattoo.challenge(key, f"{ctx.name}: {reason}")
    fault = f"Wrong: {', '.join(wrong)}." if wrong else "The answer is wrong."
    summary = f"{'The work holds.' if correct else fault} {reason}".strip()
    return Outcome(tattoo.replace(critique=summary), summary, verdict="pass" if correct else "fail")


@reply_kind(schema=record_of(_DECISION), settles=True)
def verdict(reply: str, ctx: StepContext, tattoo: Tattoo) -> Outcome:
    """A Judge's word. Its reason for refusing an answer is the directive for the next attempt."""
    correct, reason, _ = _decision(reply)
    if correct and (veto := _veto(ctx, tattoo)):
        return Outcome(tattoo.replace(directive=veto), f"Accepted, but not settled. {veto}", verdict="fail")
    summary = f"{'Settled' if correct else 'Not settled'}. {reason}".strip()
    tattoo = tattoo.replace(directive="" if correct else reason or "Try again.")
    return Outcome(tattoo, summary, verdict="pass" if correct else "fail", settle=correct)


def _veto(ctx: StepContext, tattoo: Tattoo) -> str:
    """Why an answer cannot be settled, whatever the Judge says."""
    if tattoo.answer is None:
        return "There is no answer yet. Give one."
    if not (ctx.task.assertions or tattoo.active) and any(a.status == "refuted" for a in tattoo.assertions):
        return "Every step of the working was refuted. Work it out again."
    return ""


def _open_to_review(ctx: StepContext) -> list[Assertion]:
    """A tool's result is not a matter of opinion."""
    return [assertion for assertion in shown_assertions(ctx.state, ctx.turn) if assertion.status == "open"]


def _decision(text: str) -> tuple[bool, str, dict[str, Any]]:
    found = read_object(text, ("correct",)) or {}
    word = str(found.get("correct")).strip().lower()
    if word not in _YES | _NO:
        raise UnusableReplyError('it was not JSON with an "analysis" and a true or false "correct"')
    return word in _YES, shorten(str(found.get("analysis") or found.get("reason") or ""), 400), found
