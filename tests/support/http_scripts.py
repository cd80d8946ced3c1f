"""Scripts for the loopback server that play every role."""

from tests.support.lab import NO, WORKING, YES
from tests.support.model_server import prompt_of


def _reply(body, prose, decision):
    schema = body.get("format") or body.get("response_format")
    if not schema:
        return prose
    return decision if "correct" in str(schema) else {"tool": "none"}


def settling(body):
    return _reply(body, WORKING, YES)


def restless(body):
    """Deterministic, and never satisfied."""
    n = body["options"]["seed"] % 1000 + len(prompt_of(body))
    return _reply(body, f"So {n} + 1 = {n + 1}.\nAnswer: {n + 1}", NO)
