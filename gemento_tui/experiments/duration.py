"""How long a batch is likely to take, and what that guess rests on."""

from collections.abc import Collection
from statistics import fmean

from core.batch.plan import Slot, partner_of
from core.batch.results import Condition
from core.batch.store import Batches
from core.batch.tally import duration
from core.recipes.schema import Recipe, Stage
from core.text.strings import counted
from gemento_tui.batches.batching import Draft

_CALL_SECONDS = 10
_USUAL_LOOPS = 2
"""For a loop that may stop early."""
_FLOW_CALLS = 3
"""A flow decides as it goes."""


def likely_duration(store: Batches, draft: Draft, jobs: int | None, reused: Collection[Slot] = ()) -> str:
    words = fmean(sum(len(doc.text.split()) for doc in case.task.documents) for case in draft.cases)
    guesses = [_trial_seconds(store, draft, condition, words) for condition in draft.conditions]
    rounds = len(draft.cases) * draft.plan.repeats
    work = rounds * sum(guess for guess, _ in guesses) - sum(guesses[slot.condition][0] for slot in reused)
    seconds = max(work, 0) / (jobs or len(draft.plan.hosts) or 1)
    basis = (
        "going by this database's earlier runs"
        if all(known for _, known in guesses)
        else f"assuming {_CALL_SECONDS} s a call, as a small model takes on a CPU"
    )
    more = f" {len(reused)} more are reused from earlier batches." if reused else ""
    trials = counted(rounds * len(guesses) - len(reused), "trial")
    return f"{trials} will take roughly {duration(seconds)}, {basis}.{more}"


def _trial_seconds(store: Batches, draft: Draft, condition: Condition, words: float) -> tuple[float, bool]:
    """The guess for one trial, and whether anything was measured for it."""
    recipe = (partner_of(condition, draft.conditions) or condition).recipe
    if (seconds := store.past_trial_seconds(condition.model, recipe.name, draft.plan.set_name)) is not None:
        return seconds, True
    call = store.past_call_seconds(condition.model)
    return _calls(recipe, words) * (call or _CALL_SECONDS), call is not None


def _calls(recipe: Recipe, words: float) -> float:
    def calls_in(names: tuple[str, ...]) -> float:
        return sum(_stage_calls(recipe, recipe.stages[name], words) for name in names)

    loops = min(recipe.budget.loops, _USUAL_LOOPS) if recipe.switches.early_stop else recipe.budget.loops
    middle = _FLOW_CALLS if recipe.flow else loops * calls_in(recipe.loop)
    return calls_in(recipe.before + recipe.after) + middle


def _stage_calls(recipe: Recipe, stage: Stage, words: float) -> float:
    switches = recipe.switches.model_dump()
    if stage.check or not all(switches.get(term, True) for term in stage.when):
        return 0
    items = {"chunk": words / switches.get("chunk_words", 400), "sample": switches.get("samples", 5)}
    each = _calls(recipe.inner(stage), words) if stage.recipe else 1
    return each * float(items.get(stage.for_each or "", 1))
