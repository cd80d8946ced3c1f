"""The kinds of reply that a role can give, and how each changes the Tattoo."""

from core.engine.replies import decisions, facts, forms, probes, prose, questions, ratings
from core.engine.replies.base import Reader
from core.recipes.schema import ReplyKind

READERS: dict[ReplyKind, Reader] = {
    "answer": Reader(prose.answer, answers=True),
    "proposal": Reader(prose.proposal, answers=True),
    "sample": Reader(prose.sample, answers=True),
    "working": Reader(prose.working),
    "facts": Reader(facts.facts),
    "plan": Reader(prose.plan),
    "note": Reader(prose.note),
    "opinion": Reader(prose.opinion),
    "review": Reader(decisions.review, decisions.review_schema),
    "verdict": Reader(decisions.verdict, decisions.verdict_schema),
    "probe": Reader(probes.probe, probes.probe_schema),
    "question": Reader(questions.question),
    "lookup": Reader(questions.lookup, whole=False),
    "rating": Reader(ratings.rating, whole=False),
    "form": Reader(forms.form, forms.form_schema, answers=True),
}
