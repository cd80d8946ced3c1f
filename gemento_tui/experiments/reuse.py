"""Taking over the trials that earlier batches have run, so that experiments pay once for what they share."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from importlib.metadata import version
from itertools import product

from core.batch.plan import Plan, Slot
from core.batch.results import BatchResults
from core.session import Session
from gemento_tui.batches.batching import Batching, Draft
from gemento_tui.batches.rerunning import same_recipe


async def reusable_trials(batching: Batching, draft: Draft, *, trust_names: bool) -> dict[Slot, str]:
    """The newest finished session of the same recipe, model, task and seed, for each trial that has one."""
    # A plug-in's code may have changed since, and a matched budget depends on another trial.
    wanted = [one for one in draft.conditions if not (one.recipe.plugins or one.recipe.switches.match)]
    store, found = batching.store, dict[Slot, str]()
    for info in reversed(store.listing()):
        for old, new in product(store.conditions(info.id), wanted):
            same = (info.plan.version, old.model) == (version("gemento-lab"), new.model)
            if same and same_recipe(old.recipe, new.recipe):
                # Behind a server that tells no digest, a name may stand for other weights today.
                known = old.digest and old.digest == await _digest(batching, draft.plan, old.model)
                if known or (trust_names and not old.digest):
                    found.update(_same_trials(batching, draft, store.results(info.id), old.key, new.key))
    return found


async def _digest(batching: Batching, plan: Plan, model: str) -> str:
    connection = await batching.bench.connect(plan.model_hosts.get(model) or next(iter(plan.hosts), None))
    return (await connection.describe(model)).digest


def _same_trials(
    batching: Batching, draft: Draft, batch: BatchResults, old: int, new: int
) -> Iterator[tuple[Slot, str]]:
    by_prompt = defaultdict(list)
    for case in draft.cases:
        by_prompt[case.task.prompt].append(case)
    prompts = {row.id: row.prompt for row in batch.tasks}
    repeats = {draft.plan.seed_of(repeat): repeat for repeat in range(draft.plan.repeats)}
    for trial in batch.trials:
        ended = trial.state == "scored" and trial.failure not in ("context overflow", "timeout")
        if ended and trial.session and trial.condition == old and trial.seed in repeats:
            for case in by_prompt[prompts[trial.task]]:
                if case.task == batching.store.task(batch.id, trial.task)[0]:
                    yield Slot(case.id, new, repeats[trial.seed]), trial.session


async def save_reusing(batching: Batching, draft: Draft, sessions: Mapping[Slot, str]) -> str:
    """Store a batch whose trials start as forks of these sessions at their end, so they need only a score."""
    bench, key = batching.bench, await batching.save(draft)
    golds = {case.id: case.gold_json() for case in draft.cases}
    with bench.store.db.write():
        for slot, reference in sessions.items():
            old = bench.open(reference)
            setup = old.setup.replace(recipe=draft.conditions[slot.condition].recipe)
            fork = Session.create(
                bench.store, bench.resources, setup, golds[slot.task], batch=key, digest=old.info.digest,
                task_ref=f"{draft.plan.set_name}:{slot.task}", parent=old.id, forked_at=len(old.steps),
            )  # fmt: skip
            batching.store.begin(key, slot, fork.id)
    return key
