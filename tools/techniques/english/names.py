"""Following a question through long documents, from one name to the next."""

import asyncio
import re
import time
from collections.abc import Collection

from core.engine.context import Outcome, StepContext
from core.memory.tattoo import Assertion, Tattoo
from core.plugins.declare import check, condition
from core.text.numbers import read_numbers
from core.text.passages import Passage
from core.text.sentences import sentences
from tools.retrieval.entities import Key, Mentions, key_of, mentions_in
from tools.retrieval.words import content_terms
from tools.techniques.english.rating import log_odds, rating_of
from tools.techniques.shared.search import quote, record_search, retrieve

_MOST_LEADS = 5
_CLOSE = 0.8
"""In log-odds. A rating that is ahead by less is often overturned by the same question in other words."""
_COMMON_NAME = 40
"""Sentences. A name in more than this is the documents' subject, and leads nowhere in particular."""
_ATTRIBUTION = re.compile(r"(?i)^(?:according to|based on|going by|from|in) (?:the|this|these) [^,]{1,40}, ")
_WORDS = r"(?:(?!the )[\w-]+ )"
# What describes the next name by way of this one, whose place is marked @.
_DESCRIPTIONS = (
    r"@['’]s [\w-]+",
    rf"\bthe {_WORDS}{{1,3}}(?:that|whom?|where|(?:\w+ )?which) @ "
    r"(?:(?:was|is|ha[sd]) )?(?:(?:its|his|her|their) )?[\w-]+(?: (?:in|at|for|to)\b)?",
    rf"\bthe {_WORDS}{{1,4}}the [\w-]+ (?:in|at) @",  # "The school in @" has no name of its own to find.
    rf"\bthe {_WORDS}{{2,7}}(?:the (?:[a-z-]+ )?)?@",
)


@condition
def has_leads(tattoo: Tattoo) -> bool:
    return len(_open_leads(tattoo)) > 1


def _open_leads(tattoo: Tattoo) -> list[Assertion]:
    """Retrieved sentences that no role has yet kept or dropped."""
    return [a for a in tattoo.recent if a.status == "open" and a.evidence]


@check
async def follow_names(ctx: StepContext) -> Outcome:
    """Take one hop: retrieve the sentences about the newest name, and pose the question for them."""
    task, tattoo, started = ctx.task, ctx.tattoo, time.perf_counter()
    mentions = await asyncio.to_thread(mentions_in, task.documents)
    *passed, latest = [task.prompt, *(a.text for a in tattoo.active if a.author == ctx.name)]
    earlier = {key for text in passed for key in _names_in(text, mentions)}
    fresh = [key for key in _names_in(latest, mentions) if key not in earlier]
    goal = ctx.goal
    leads = _leads(fresh, earlier, goal, mentions)
    leads = [lead for lead in leads if all(lead.text != a.text for a in tattoo.assertions)][:_MOST_LEADS]
    # A question about several names needs more than one line of facts.
    if not passed and not any(set(fresh) <= set(mentions.entities[s]) for s in leads):
        return Outcome(tattoo, "There is no trail to follow.") if tattoo.active else await retrieve(ctx)
    if not leads:
        return Outcome(tattoo, "The trail ends here.")

    name = mentions.names[next(key for key in fresh if key in mentions.entities[leads[0]])]
    if solved := next(filter(None, (_description(goal, mentions.names[key]) for key in earlier)), ""):
        goal = goal.replace(solved, name, 1)
    known = {*earlier, *fresh}
    onward = {key for lead in leads for key in mentions.entities[lead]} - known
    goes_on = any(lead not in leads for lead in _leads(onward, known, goal, mentions))
    wanted = _description(goal, name) if goes_on else ""
    question = f"What is the name of {wanted}?" if wanted else _question(goal)
    if wanted:  # Only a sentence with another name in it can give one.
        leads = [lead for lead in leads if onward.intersection(mentions.entities[lead])]

    record_search(ctx, "graph", {"entity": name}, leads, started)
    tattoo = quote(ctx, leads, "open" if len(leads) > 1 else "supported").replace(goal=goal)
    if len(leads) == 1:
        return Outcome(tattoo, f"One lead on {name}: {leads[0].text}")
    tattoo = tattoo.replace(open_questions=(*tattoo.open_questions, question))
    return Outcome(tattoo, f"{len(leads)} leads on {name}. {question}")


@check
async def keep_close_leads(ctx: StepContext) -> Outcome:
    """Drop the leads that were rated clearly lower than the best. A close call stays open."""
    tattoo, kept = _keep_within(ctx.tattoo, _CLOSE)
    if len(kept) < 2:
        return await keep_best_lead(ctx)
    return Outcome(tattoo, f"Too close to call: {', '.join(a.id for a in kept)}.")


@check
async def keep_best_lead(ctx: StepContext) -> Outcome:
    """Keep the lead that was rated highest, and close its question. Leads that tie all stay."""
    tattoo, kept = _keep_within(ctx.tattoo, 0)
    for lead in kept:
        tattoo = tattoo.change(lead.id, status="supported")
    summary = "\n".join(f"Follows {lead.id}: {lead.text}" for lead in kept) or "There are no leads."
    questions = tattoo.open_questions[:-1] if kept else tattoo.open_questions
    return Outcome(tattoo.replace(open_questions=questions), summary)


def _keep_within(tattoo: Tattoo, margin: float) -> tuple[Tattoo, list[Assertion]]:
    """The leads that were rated nearly as high as the best, and the Tattoo without the others."""
    leads = _open_leads(tattoo)
    ratings = [log_odds(rating_of(lead) or 0) for lead in leads]
    kept = [lead for lead, rating in zip(leads, ratings, strict=True) if rating >= max(ratings) - margin]
    return tattoo.retire([lead for lead in leads if lead not in kept], "another lead was rated higher"), kept


def _leads(names: Collection[Key], known: Collection[Key], goal: str, mentions: Mentions) -> list[Passage]:
    """The sentences that say something more of a name: another name, a number, or a word of the question."""
    asked = content_terms(_question(goal)) - {term for key in (*known, *names) for term in key} - {"nam"}
    about = dict.fromkeys(sentence for key in names for sentence in mentions.sentences[key][:_COMMON_NAME])
    shared = {sentence: len(asked & content_terms(sentence.text)) for sentence in about}
    leads = [s for s in about if shared[s] or len(mentions.entities[s]) > 1 or read_numbers(s.text)]
    return sorted(leads, key=lambda s: (-sum(key in names for key in mentions.entities[s]), -shared[s]))


def _question(goal: str) -> str:
    """The sentence that asks, without its frame."""
    asking = next((sentence for sentence in reversed(sentences(goal)) if sentence.endswith("?")), goal)
    asking = _ATTRIBUTION.sub("", asking)
    return asking[:1].upper() + asking[1:]


def _description(goal: str, name: str) -> str:
    """The innermost phrase of the question that is built on a name, as in "the founder of Acme"."""
    question = _question(goal)[:2000].replace(name, "@", 1)
    found = (re.search(pattern, question) for pattern in _DESCRIPTIONS)
    return next((match[0].replace("@", name) for match in found if match), "")


def _names_in(text: str, mentions: Mentions) -> list[Key]:
    """The documents' names that occur in a text, without those that are part of a longer one."""
    terms = key_of(text[:2000])
    found: list[Key] = []
    position = 0
    while position < len(terms):
        spans = (terms[position : position + length] for length in range(5, 0, -1))
        key = next((key for key in spans if 0 < len(mentions.sentences.get(key, ())) <= _COMMON_NAME), None)
        # A single word must be written as the name is, or "mayor" would match a person called Mayor.
        if key and (len(key) > 1 or mentions.names[key] in text):
            found.append(key)
        position += len(key) if key else 1
    # The first word has a capital whether or not it is a name.
    return [key for key in found if key != terms[:1]] or found
