"""The lab's own words, each with a one-line meaning."""

TERMS: dict[str, dict[str, str]] = {
    "A run": {
        "harness": "Everything around the model: prompts, checks, tools and retries",
        "recipe": "A harness written as a short TOML file",
        "stage": "One part of a recipe: a role, a check or another recipe",
        "role": "A stage that calls the model, with a prompt of its own",
        "check": "A stage that is plain Python and calls no model",
        "step": "One turn of a stage, or one edit of yours",
        "Tattoo": "The notes that one model call hands to the next: its only memory",
        "assertion": "One claim in the Tattoo, which can be supported or refuted",
        "critique": "What was last found wrong with the answer",
        "directive": "What the next attempt is told to do",
        "phase": "How far the work is: decompose, investigate, synthesize, verify, converged",
        "settled": "A second route or a check confirmed the answer",
        "rules hold": "Only the answer's form was checked, not its content",
        "unsettled": "The best answer so far, which nothing confirmed",
        "fork": "A new session that goes on from a past step of another",
    },
    "Roles and recipes": {
        "Proposer": "Works the task out and offers an answer",
        "Critic": "Checks the answer by a route of its own",
        "Judge": "Accepts the answer, or says what is left to do",
        "raw": "One call with the bare task: the recipe to beat",
        "auto": "The default recipe, which picks its techniques from the task",
        "abc": "Roles A, B and C in a loop: Proposer, Critic and Judge",
        "pevr": "Plan, execute, verify, recover",
    },
    "Batches": {
        "batch": "Every task of a set, run under several recipes",
        "condition": "A recipe on a model",
        "trial": "One run of one task under one condition",
        "baseline": "The recipe that the others are compared with",
        "rescued": "Wrong at first, or under the baseline, and right now",
        "harmed": "Right at first, or under the baseline, and wrong now",
        "invented": "An answer that is none of the set's labels",
        "picked": "Chosen for a rerun by how it went before, so no fair sample",
        "verdict": "Whether a difference is more than chance: supported, rejected or inconclusive",
        "TSR": "The share of trials with full marks",
        "VTSR": "The share of trials with at least half marks",
        "VCR": "The share of wrong attempts that were caught and retried",
    },
}
_MEANINGS = {term.casefold(): meaning for terms in TERMS.values() for term, meaning in terms.items()}


def meaning(term: str) -> str:
    """Nothing for a word that needs none."""
    return _MEANINGS.get(term.casefold(), "")
