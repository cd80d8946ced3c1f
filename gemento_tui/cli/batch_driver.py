"""What `batch`, `experiment` and `tune` share: their flags, and running a stored batch."""

import asyncio
import functools
from collections.abc import Collection
from typing import Any

import click

from core.basics.errors import InputError
from core.batch.plan import check_size
from core.batch.results import BatchResults
from core.batch.store import BatchInfo
from gemento_tui.batches.batching import UNSCORED, Batching, Request
from gemento_tui.cli import options
from gemento_tui.cli.batch_progress import showing_progress
from gemento_tui.cli.bench import on_bench, ready_model
from gemento_tui.cli.options import SEED, SETTINGS, Command, Flags, repeatable, resume_command, stack
from gemento_tui.cli.output import INTERRUPTED, print_json, tell
from gemento_tui.wiring.settings import load_settings

repeats_option = click.option("--repeats", type=click.IntRange(1), help="Runs of each task, with new seeds.")


def with_batching(command: Command) -> Command:
    """Add the flags of a batch, and hand the command a `Batching`."""

    @repeatable("--model", "models", help="A model. [env: GEMENTO_MODEL]")
    @click.option("--limit", type=click.IntRange(1), help="Take only the first N tasks.")
    @stack(options.set_options, options.reading_options, options.give_rules_option)
    @click.option("--draw", type=SEED, help="Draw other tasks of a built-in set.")
    @click.option("--seed", type=SEED, help="The model's seed in the first repeat.  [default: 0]")
    @repeatable("--set", "settings", metavar="KEY=VALUE", help="A setting of every recipe.")
    @repeatable("--tool", "tools", help="One more tool for every recipe.")
    @stack(options.answer_options, options.context_option)
    @click.option("--jobs", type=click.IntRange(1, 256), help="Trials at once.  [default: one for each host]")
    @repeatable("--host", "hosts", help="Ollama or a /v1 URL. [env: OLLAMA_HOST]")
    @stack(options.settings_options, options.writes_option, options.quiet_option, options.json_option)
    @functools.wraps(command)
    def wrapper(**flags: Any) -> int:
        model, host = (next(iter(flags[name]), None) for name in ("models", "hosts"))
        settings = load_settings(model=model, host=host, **{name: flags[name] for name in SETTINGS})
        return on_bench(settings, lambda bench: command(Batching(bench), **flags))

    return wrapper


def refuse_changes(allowed: Collection[str] = ()) -> None:
    options.refuse_flags({*Request.model_fields, "out"} - {"hosts", "models", *allowed}, "batch")


async def request_of(batching: Batching, flags: Flags) -> Request:
    """The flags as a request with a model. Its tasks and recipes are checked before any server is sought."""
    request, bench = Request.of(flags), batching.bench
    arms = len(request.recipes) * max(len(request.models), 1) * request.repeats
    check_size(arms * request.least_tasks)
    if not (bench.host and bench.settings.model):
        check_size(arms * len(batching.cases(request, lambda notice: None)))
        for recipe in request.recipes:
            batching.recipe(recipe, request)
    model = await ready_model(bench)
    return request.replace(models=request.models or (model,))


def to_resume(batching: Batching, reference: str, flags: Flags) -> BatchInfo:
    info = batching.store.find(reference)
    models = {condition.model for condition in batching.store.conditions(info.id)}
    if not models.issuperset(flags["models"]):
        hint = "For another model, start a new batch."
        raise InputError(f"Batch {info.id} runs on {', '.join(sorted(models))}.", hint)
    return info


async def drive(batching: Batching, key: str, flags: Flags, only: Collection[int] = ()) -> int:
    """Run a stored batch with progress, print its report and return the exit code."""
    info = batching.store.find(key)
    tell(f"Batch {key}: {info.title} ({info.scored} of {info.trials} trials scored)")
    states = ("error",) if flags.get("retry_errors") else UNSCORED
    try:
        with showing_progress(batching.store, quiet=flags["quiet"]) as progress:
            results = await batching.run(
                key, progress, hosts=flags["hosts"], jobs=flags["jobs"], states=states, only=only
            )
    except asyncio.CancelledError:
        return paused(key, flags)
    print_results(results, flags["as_json"])
    return exit_code(results)


def paused(key: str, flags: Flags) -> int:
    tell(f"Paused. Go on with: {resume_command('batch', key)}")
    if flags["as_json"]:
        print_json({"batch": key, "status": "paused"})
    return INTERRUPTED


def exit_code(results: BatchResults) -> int:
    if errors := sum(trial.state == "error" for trial in results.trials):
        again = resume_command("batch", results.id)
        tell(f"Trials that ended in an error: {errors}. Try them again: {again}")
    return 1 if errors else 0


def print_results(results: BatchResults, as_json: bool) -> None:
    # Loaded here, so that the first call of a batch need not wait for them.
    from core.report import build_report

    report = build_report(results)
    if not as_json:
        from gemento_tui.reports import print_report

        print_report(report)
    elif results.experiment and results.experiment.claims:
        from gemento_tui.experiments.findings import findings_of

        print_json(report.to_json() | {"claims": [finding.to_json() for finding in findings_of(results)]})
    else:
        print_json(report.to_json())
