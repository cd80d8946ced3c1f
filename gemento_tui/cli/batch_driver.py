"""What `batch`, `experiment` and `tune` share: their flags, and running a stored batch."""

from collections.abc import Awaitable, Callable, Collection
from typing import TYPE_CHECKING, Any

import click

from gemento_tui.cli.options import (
    SEED,
    answer_options,
    db_option,
    give_rules_option,
    json_option,
    locale_option,
    mcp_option,
    plugin_option,
    reading_options,
    set_options,
    stack,
    tool_file_option,
    writes_option,
)

if TYPE_CHECKING:
    from core.batch.results import BatchResults
    from core.batch.store import BatchInfo
    from gemento_tui.batches.batching import Batching, Request

Flags = dict[str, Any]

batch_options = stack(
    click.option("--model", "models", multiple=True, help="A model. Repeatable. [env: GEMENTO_MODEL]"),
    click.option("--limit", type=click.IntRange(1), help="Take only the first N tasks."),
    set_options,
    reading_options,
    give_rules_option,
    locale_option,
    click.option("--draw", type=SEED, help="Draw other tasks of a built-in set."),
    click.option("--seed", type=SEED, help="The model's seed in the first repeat.  [default: 0]"),
    click.option("--set", "settings", multiple=True, metavar="KEY=VALUE", help="A setting of every recipe."),
    click.option("--tool", "tools", multiple=True, help="One more tool for every recipe. Repeatable."),
    answer_options,
    click.option("--context", type=click.IntRange(128), help="The context size in tokens."),
    click.option("--jobs", type=click.IntRange(1, 256), help="Trials at once.  [default: one for each host]"),
    click.option(
        "--host", "hosts", multiple=True, help="Ollama or a /v1 URL. Repeatable. [env: OLLAMA_HOST]"
    ),
    db_option,
    plugin_option,
    tool_file_option,
    mcp_option,
    writes_option,
    click.option("--quiet", is_flag=True, help="Print no progress."),
    json_option,
)
repeats_option = click.option("--repeats", type=click.IntRange(1), help="Runs of each task, with new seeds.")
scorer_option = click.option("--scorer", help="Score a task file with this scorer, such as exact or lenient.")


def with_batching(flags: Flags, act: Callable[["Batching"], Awaitable[int]]) -> int:
    import asyncio

    from gemento_tui.batches.batching import Batching
    from gemento_tui.wiring.settings import load_settings
    from gemento_tui.wiring.workbench import Workbench

    settings = load_settings(
        model=next(iter(flags["models"]), None),
        host=next(iter(flags["hosts"]), None),
        db=flags["db"],
        locale=flags["locale"],
        plugins=flags["plugins"],
        tool_files=flags["tool_files"],
        mcp=flags["mcp"],
    )

    async def main() -> int:
        async with Workbench(settings) as bench:
            return await act(Batching(bench))

    return asyncio.run(main())


def refuse_changes(flags: Flags, allowed: tuple[str, ...] = ()) -> None:
    """A stored batch stays as it was defined, so a flag that would change it must not pass in silence."""
    from core.basics.errors import InputError
    from gemento_tui.batches.batching import Request

    fixed = {*Request.model_fields, "out"} - {"hosts", "models", *allowed}
    for parameter in click.get_current_context().command.params:
        given = flags.get(parameter.name or "")
        if parameter.name in fixed and given not in (None, ()) and given is not False:
            name = parameter.opts[0] if isinstance(parameter, click.Option) else "SET"
            raise InputError(f"{name} is for a new batch; a stored one keeps its own.", "Leave it out.")


async def request_of(batching: "Batching", flags: Flags) -> "Request":
    """The flags as a request with a model. Its tasks and recipes are checked before any server is sought."""
    from core.batch.plan import check_size
    from gemento_tui.batches.batching import Request
    from gemento_tui.cli.driver import ready_model
    from tasksets.catalog import builtin_sets

    request, bench = Request.of(flags), batching.bench
    arms = len(request.recipes) * max(len(request.models), 1) * request.repeats
    drawn = request.count if request.count and request.tasks in builtin_sets() else 1
    check_size(arms * min(drawn, request.limit or drawn))
    if not (bench.host and bench.settings.model):
        check_size(arms * len(batching.cases(request, lambda notice: None)))
        for recipe in request.recipes:
            batching.recipe(recipe, request)
    model = await ready_model(bench)
    return request.replace(models=request.models or (model,))


def to_resume(batching: "Batching", reference: str, flags: Flags) -> "BatchInfo":
    from core.basics.errors import InputError

    info = batching.store.find(reference)
    models = {condition.model for condition in batching.store.conditions(info.id)}
    if not models.issuperset(flags["models"]):
        raise InputError(
            f"Batch {info.id} runs on {', '.join(sorted(models))}.", "For another model, start a new batch."
        )
    return info


async def drive(batching: "Batching", key: str, flags: Flags, only: Collection[int] = ()) -> int:
    """Run a stored batch with progress, print its report and return the exit code."""
    import asyncio

    from gemento_tui.batches.batching import UNSCORED
    from gemento_tui.cli.batch_progress import BatchProgress
    from gemento_tui.cli.output import tell

    info = batching.store.find(key)
    tell(f"Batch {key}: {info.title} ({info.scored} of {info.trials} trials scored)")
    try:
        with BatchProgress(batching.store, quiet=flags["quiet"]) as progress:
            results = await batching.run(
                key,
                progress,
                hosts=flags["hosts"],
                jobs=flags["jobs"],
                states=("error",) if flags.get("retry_errors") else UNSCORED,
                only=only,
            )
    except asyncio.CancelledError:
        return paused(key, flags)
    print_results(results, flags["as_json"])
    return exit_code(results, flags)


def paused(key: str, flags: Flags) -> int:
    from gemento_tui.cli.main import INTERRUPTED
    from gemento_tui.cli.output import print_json, tell

    tell(f"Paused. Go on with: {_resume_command(key, flags)}")
    if flags["as_json"]:
        print_json({"batch": key, "status": "paused"})
    return INTERRUPTED


def exit_code(results: "BatchResults", flags: Flags) -> int:
    from gemento_tui.cli.output import tell

    if errors := sum(trial.state == "error" for trial in results.trials):
        tell(f"Trials that ended in an error: {errors}. Try them again: {_resume_command(results.id, flags)}")
    return 1 if errors else 0


def warn(notice: str) -> None:
    from gemento_tui.cli.output import tell

    tell(f"Warning: {notice}")


def _resume_command(key: str, flags: Flags) -> str:
    import shlex

    words = ["gemento", "batch", "--resume", key]
    words += [word for name in ("db", "jobs") if flags[name] for word in (f"--{name}", str(flags[name]))]
    words += [word for line in flags["mcp"] for word in ("--mcp", line)]
    words += [word for path in flags["plugins"] for word in ("--plugin", str(path))]
    return shlex.join(
        [*words, *(word for path in flags["tool_files"] for word in ("--tool-file", str(path)))]
    )


def print_results(results: "BatchResults", as_json: bool) -> None:
    from core.report import build_report
    from gemento_tui.cli.output import print_json
    from gemento_tui.experiments.findings import findings_of
    from gemento_tui.reports import print_report

    report = build_report(results)
    if as_json:
        claims = [finding.to_json() for finding in findings_of(results)]
        print_json(report.to_json() | ({"claims": claims} if claims else {}))
    else:
        print_report(report)
