"""The kinds of reply that a role can give, and how each changes the Tattoo."""

from core.engine.replies import choices, decisions, facts, prose
from core.engine.replies.base import Reader
from core.recipes.schema import ReplyKind

READERS: dict[ReplyKind, Reader] = {
    "answer": Reader(prose.answer, answers=True),
    "proposal": Reader(prose.proposal, answers=True),
    "sample": Reader(prose.sample, answers=True),
    "facts": Reader(facts.facts),
    "plan": Reader(prose.plan),
    "note": Reader(prose.note),
    "opinion": Reader(prose.opinion),
    "review": Reader(decisions.review, decisions.review_schema),
    "verdict": Reader(decisions.verdict, decisions.verdict_schema),
    "probe": Reader(choices.probe, choices.probe_schema),
    "pick": Reader(choices.pick, choices.pick_schema),
}
