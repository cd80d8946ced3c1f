"""`gemento batch`."""

from typing import Any

import click

from core.basics.errors import InputError
from core.batch.store import BatchInfo
from core.recipes.schema import Recipe
from core.recipes.wordings import reworded
from gemento_tui.batches.batching import SHARED, Batching, Request, warn_of_hosts
from gemento_tui.batches.rerunning import add_rerun, add_rest, picked_tasks
from gemento_tui.batches.rescoring import rescore
from gemento_tui.cli import batch_driver
from gemento_tui.cli.batch_driver import drive, request_of, to_resume
from gemento_tui.cli.options import Flags, repeatable, scorer_option, stack
from gemento_tui.cli.output import print_json, print_table, tell, warn
from tasksets.files.reading import Reading

_ACTIONS = ("resume", "retry_errors", "rerun", "rest", "rescore", "delete", "list")
_DRAWING = {"tasks", "split", "difficulty", "length", "count", "draw", "scorer", *Reading.model_fields}


@click.command()
@click.argument("tasks", metavar="[SET]", required=False)
@repeatable("--recipe", "recipes", help="A name or TOML file, as abc or abc:loops=2.")
@repeatable("--wording", "wordings", metavar="[ROLE.]NAME=PROMPT", help="Also run each recipe so worded.")
@click.option("--baseline", help="The recipe to compare with.  [default: the first]")
@click.option("--resume", metavar="BATCH", help="Go on with a batch, and try its errors again.")
@click.option("--retry-errors", metavar="BATCH", help="Run only the trials that ended in an error.")
@click.option("--rerun", metavar="BATCH", help="Try --recipe or --wording on the tasks that failed there.")
@click.option("--only", metavar="FILTER", help="With --rerun: the tasks that this finds, as is:invented.")
@click.option("--rest", metavar="BATCH", help="Run a rerun's recipe on the other tasks, for a verdict.")
@click.option("--rescore", metavar="BATCH", help="Score the stored answers again; with SET, by its answers.")
@click.option("--delete", metavar="BATCH", help="Delete a batch and its trials.")
@click.option("--list", is_flag=True, default=None, help="List the batches.")
@stack(batch_driver.repeats_option, scorer_option, batch_driver.with_batching)
async def batch(batching: Batching, **flags: Any) -> int:
    action = _action(flags)
    if action is None:
        return await drive(batching, await batching.create(await request_of(batching, flags), warn), flags)
    if action == "list":
        _list(batching, flags["as_json"])
    elif action == "delete":
        _delete(batching, batching.store.find(flags[action]), flags["as_json"])
    elif action == "rescore":
        _rescore(batching, batching.store.find(flags[action]), flags)
    elif action in ("rerun", "rest"):
        return await _rerun(batching, to_resume(batching, flags[action], flags), flags)
    elif (info := to_resume(batching, flags[action], flags)).plan.tuning:
        from gemento_tui.cli.tune import race

        return await race(batching, info.id, flags)
    else:
        return await drive(batching, info.id, flags)
    return 0


def _action(flags: Flags) -> str | None:
    """None for a new batch."""
    actions = [name for name in _ACTIONS if flags[name] is not None]
    if len(actions) > 1 or not (actions or flags["tasks"]):
        raise InputError(
            "Give a task set, or one of --resume, --retry-errors, --rerun, --rest, --rescore, --delete "
            "and --list.",
            "For example: gemento batch quick --recipe raw --recipe abc-tools",
        )
    if flags["only"] is not None and actions != ["rerun"]:
        raise InputError("--only is for --rerun.", "To take fewer tasks of a set, use --limit.")
    if not actions:
        return None
    allowed = {"rerun": {"recipes", "wordings", *SHARED}, "rest": {"recipes"}}
    allowed |= {"rescore": _DRAWING - {"give_rules"}} if flags["tasks"] else {}
    batch_driver.refuse_changes(allowed.get(actions[0], ()))
    return actions[0]


def _list(batching: Batching, as_json: bool) -> None:
    names = ("id", "created_at", "status", "trials", "scored", "errors", "title")
    rows = [{name: getattr(info, name) for name in names} for info in batching.store.listing()]
    if as_json:
        print_json(rows)
    else:
        heads = ("batch", "created", *names[2:])
        print_table(heads, [[*(row | {"created_at": row["created_at"][:10]}).values()] for row in rows])


def _delete(batching: Batching, info: BatchInfo, as_json: bool) -> None:
    batching.store.delete(info.id)
    tell(f"Deleted batch {info.id} and its {info.trials} trials.")
    if as_json:
        print_json({"batch": info.id})


def _rescore(batching: Batching, info: BatchInfo, flags: Flags) -> None:
    as_before = {name: flags[name] or info.plan.draw.get(name) for name in ("encoding", "locale")}
    cases = batching.cases(Request.of(flags | as_before), warn) if flags["tasks"] else ()
    tell(f"Scores changed: {rescore(batching.bench, info.id, cases)}.")
    batch_driver.print_results(batching.results(info.id), flags["as_json"])


async def _rerun(batching: Batching, info: BatchInfo, flags: Flags) -> int:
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
        hint = 'Add --recipe mine.toml, or --wording "terse=Reply with one word."'
        raise InputError("A rerun needs something new to try.", hint)
    own = {name: flags[name] for name in SHARED if flags[name]}
    before = batching.shared(info.id)
    request = Request.of(dict(before) | own | {"settings": (*before.settings, *flags["settings"])})
    if own and not flags["recipes"]:
        raise InputError("The settings name no recipe to change.", "Add --recipe.")
    recipes = [batching.recipe(reference, request) for reference in flags["recipes"]]
    warn_of_hosts(recipes, warn)
    conditions = batching.store.conditions(info.id)
    baseline = next((one for one in conditions if one.name == info.plan.baseline), conditions[0])
    return recipes + [
        reworded(recipe, wording, batching.bench.registry)
        for recipe in recipes or [baseline.recipe.replace(name=baseline.name)]
        for wording in flags["wordings"]
    ]
