"""Taking over the trials that earlier batches have run, so that experiments pay once for what they share."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from core.basics.errors import ServerError
from core.batch.plan import Slot
from core.batch.results import BatchResults, Condition
from core.session import Session
from gemento_tui.batches.batching import Batching, Draft
from gemento_tui.batches.rerunning import same_recipe


async def reusable_trials(batching: Batching, draft: Draft) -> dict[Slot, str]:
    """The newest finished session of the same recipe, model, task and seed, for each trial that has one."""
    # A plug-in's code may have changed since, and a matched budget depends on another trial.
    wanted = [one for one in draft.conditions if not (one.recipe.plugins or one.recipe.switches.match)]
    store, found = batching.store, dict[Slot, str]()
    for info in reversed(store.listing()):
        for old in store.conditions(info.id):
            for new in wanted:
                if old.model == new.model and same_recipe(old.recipe, new.recipe):
                    batch = store.results(info.id)
                    if await _same_weights(batching, draft, info.plan.model_hosts, batch, old):
                        found.update(_same_trials(batching, draft, batch, old.key, new.key))
    return found


async def _same_weights(
    batching: Batching, draft: Draft, model_hosts: Mapping[str, str], batch: BatchResults, old: Condition
) -> bool:
    """By the model's digest. Where a server tells none, the hosts must be the same as then."""
    then = (model_hosts[old.model],) if old.model in model_hosts else batch.hosts
    now = (own,) if (own := draft.plan.model_hosts.get(old.model)) else draft.plan.hosts
    if not old.digest:
        return set(then) == set(now)
    try:
        connection = await batching.bench.connect(next(iter(now), None))
        return old.digest == (await connection.describe(old.model)).digest
    except ServerError:
        return False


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
