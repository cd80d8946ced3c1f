"""`gemento batch --rerun` and `--rest`."""

from core.basics.errors import InputError
from core.batch.store import BatchInfo
from core.recipes.schema import Recipe
from core.recipes.wordings import reworded
from gemento_tui.batches.batching import SHARED, Batching, Request
from gemento_tui.batches.rerunning import add_rerun, add_rest, picked_tasks
from gemento_tui.cli.batch_driver import Flags, drive, to_resume, warn
from gemento_tui.cli.output import tell


async def rerun(batching: Batching, flags: Flags) -> int:
    info = to_resume(batching, flags["rerun"] or flags["rest"] or "", flags)
    if flags["rest"] is not None:
        planned = add_rest(batching.store, info.id, flags["recipes"])
    else:
        recipes = _recipes(batching, info, flags)
        tasks = picked_tasks(batching.results(info.id), flags["only"] or "")
        words = [word for one in flags["recipes"] for word in ("--recipe", one)]
        words += [word for one in flags["wordings"] for word in ("--wording", one)]
        batching.bench.keep_inputs()
        planned = add_rerun(batching.store, info.id, recipes, tasks, words)
    tell(str(planned))
    return await drive(batching, info.id, flags, planned.keys)


def _recipes(batching: Batching, info: BatchInfo, flags: Flags) -> list[Recipe]:
    """Each with what the batch set for all of its recipes. A wording alone is one of the baseline."""
    if not (flags["recipes"] or flags["wordings"]):
        raise InputError(
            "A rerun needs something new to try.",
            'Add --recipe mine.toml, or --wording "terse=Reply with one word."',
        )
    own = {name: flags[name] for name in SHARED if flags[name]}
    before = batching.shared(info.id)
    request = Request.of(
        dict(before) | own | {"settings": (*before.settings, *flags["settings"])},
    )
    if own and not flags["recipes"]:
        raise InputError("The settings name no recipe to change.", "Add --recipe.")
    recipes = [batching.recipe(reference, request) for reference in flags["recipes"]]
    for host in sorted({stage.host for recipe in recipes for _, stage, _ in recipe.walk() if stage.host}):
        warn(f"A recipe sends some of its prompts to {host}.")
    conditions = batching.store.conditions(info.id)
    baseline = next((one for one in conditions if one.name == info.plan.baseline), conditions[0])
    return recipes + [
        reworded(recipe, wording, batching.bench.registry)
        for recipe in recipes or [baseline.recipe.replace(name=baseline.name)]
        for wording in flags["wordings"]
    ]
