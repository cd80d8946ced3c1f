"""Experiment files. docs/experiments.md is their reference."""

from collections.abc import Collection
from pathlib import Path

from pydantic import Field, ValidationError

from core.basics.errors import InputError
from core.basics.files import at_home, noting_reads, read_toml
from core.basics.frozen import Frozen, explain
from core.batch.results import ExperimentNotes, Published
from core.batch.study import StudyClaim
from core.model.connect import normalise_host
from core.recipes.schema import Recipe
from core.text.strings import storable, suggest
from gemento_tui.batches.batching import Arm, Batching, Draft, Request
from gemento_tui.wiring.workbench import Warn
from tasksets.catalog import builtin_sets

_BUILTIN = Path(__file__).with_name("builtin")
_SIZES = ("small", "large")
_SWAPPED = ", swapped"


class Entry(Frozen):
    recipe: str
    label: str | None = None
    model: str | None = None
    """None: every model of the run."""
    published: str | None = None


class Experiment(Request):
    """A request for a batch, with what a study found. It names no host: a shared file must not pick one."""

    question: str = ""
    conditions: tuple[Entry, ...] = Field(min_length=1)
    claims: tuple[StudyClaim, ...] = ()
    published: tuple[str, ...] = ()
    source: str = ""
    note: str = "The published figures come from another model and other tasks than ours."

    @property
    def needs_two_models(self) -> bool:
        texts = [f"{entry.recipe} {entry.model}" for entry in self.conditions]
        return any(f"{{{size}}}" in text for text in texts for size in _SIZES)


def builtin_experiments() -> dict[str, Experiment]:
    return {path.stem: _read(path) for path in sorted(_BUILTIN.glob("*.toml"))}


def load_experiment(reference: str) -> Experiment:
    return _read(_path_of(reference))


def experiment_name(reference: str) -> str:
    return storable(_path_of(reference).stem)


async def draft_experiment(batching: Batching, reference: str, flags: dict[str, object], warn: Warn) -> Draft:
    """`flags` are fields of `Request` that go before the file's, and the other flags of the command."""
    with noting_reads(batching.bench.read):
        path, experiment = _path_of(reference), load_experiment(reference)
    asked = Request.of({**flags, "tasks": experiment.tasks})
    request = _merged(experiment, asked, path.parent)

    given = {size: str(flags.get(f"{size}_model") or "") for size in _SIZES}
    hosts = {size: normalise_host(str(host)) for size in _SIZES if (host := flags.get(f"{size}_host"))}
    both_ways = bool(flags.get("both_ways"))
    if (any(given.values()) or hosts or both_ways) and not experiment.needs_two_models:
        raise InputError(f"{path.stem} has no small and large model.", "Name its models with --model.")
    if all(given.values()):
        request = request.replace(models=request.models or (given["small"],))
    request = await batching.complete(request)
    sizes = _sizes(path.stem, given, request.models) if experiment.needs_two_models else {}

    entries = [_filled(entry, sizes) for entry in experiment.conditions]
    if both_ways:
        entries += _swapped(experiment, sizes)
    pairs = [
        (entry, model) for entry in entries for model in ((entry.model,) if entry.model else request.models)
    ]
    arms = [Arm(entry.recipe, model, entry.label, path.parent) for entry, model in pairs]

    words = [word for size, model in sizes.items() for word in (f"--{size}-model", model)]
    words += [word for size, host in hosts.items() for word in (f"--{size}-host", host)]
    command = asked.replace(models=request.models, hosts=request.hosts, locale=request.locale).command(
        "experiment", reference, *words, *["--both-ways"] * both_ways
    )
    model_hosts = {sizes[size]: host for size, host in hosts.items()}
    draft = await batching.draft(path.stem, request, arms, warn, command=command, model_hosts=model_hosts)

    figures = {one.name: entry.published for (entry, _), one in zip(pairs, draft.conditions, strict=True)}
    _check_claims(path, experiment, figures)
    draft = draft._replace(plan=draft.plan.replace(experiment=_notes(path.stem, experiment, figures)))
    return await _with_stage_hosts(batching, draft) if model_hosts else draft


def _swapped(experiment: Experiment, sizes: dict[str, str]) -> list[Entry]:
    """The conditions that name a size, with each model in the other's place."""
    swapped = {"small": sizes["large"], "large": sizes["small"]}
    return [
        other.replace(label=(entry.label or other.recipe) + _SWAPPED, published=None)
        for entry in experiment.conditions
        if (other := _filled(entry, swapped)) != entry
    ]


async def _with_stage_hosts(batching: Batching, draft: Draft) -> Draft:
    """A stage that names the other model must go to that model's server, and not to its trial's."""
    plan = draft.plan

    async def host_of(model: str) -> str:
        return (
            plan.model_hosts.get(model) or next(iter(plan.hosts), "") or await batching.bench.runtime.host()
        )

    async def hosted(recipe: Recipe) -> Recipe:
        stages = dict(recipe.stages)
        for name, stage in recipe.stages.items():
            stages[name] = stage.replace(
                host=stage.host or (stage.model and await host_of(stage.model)),
                recipe=stage.recipe and await hosted(stage.recipe),
            )
        return recipe.replace(stages=stages)

    conditions = [one.replace(recipe=await hosted(one.recipe)) for one in draft.conditions]
    return draft._replace(conditions=tuple(conditions))


def _check_claims(path: Path, experiment: Experiment, names: Collection[str]) -> None:
    for claim in experiment.claims:
        for name in (claim.better, claim.than):
            if name.removesuffix(_SWAPPED) not in names:
                raise InputError(
                    f"{path}: a claim names '{name}', which is no condition.", suggest(name, names)
                )


def _merged(experiment: Experiment, asked: Request, folder: Path) -> Request:
    tasks = experiment.tasks
    return Request.of(
        experiment.model_dump()
        | asked.model_dump(exclude_unset=True)
        | {
            "tasks": tasks if tasks in builtin_sets() else str(folder / tasks),
            "settings": (*experiment.settings, *asked.settings),
            "give_rules": asked.give_rules or experiment.give_rules,
            "tools": (*experiment.tools, *asked.tools),
        }
    )


def _sizes(name: str, given: dict[str, str], models: tuple[str, ...]) -> dict[str, str]:
    """The size that is not named is the run's own model."""
    sizes = {size: model or models[0] for size, model in given.items()}
    if sizes["small"] == sizes["large"] or len(models) > 1:
        raise InputError(
            f"{name} needs two different models, a small one and a large one.",
            "Name them with --small-model and --large-model.",
        )
    return sizes


def _filled(entry: Entry, sizes: dict[str, str]) -> Entry:
    for size, model in sizes.items():
        recipe, own = (text and text.replace(f"{{{size}}}", model) for text in (entry.recipe, entry.model))
        entry = entry.replace(recipe=recipe, model=own)
    return entry


def _notes(name: str, experiment: Experiment, by_condition: dict[str, str | None]) -> ExperimentNotes:
    figures = [*by_condition.items(), *((None, figure) for figure in experiment.published)]
    published = tuple(
        Published(figure=figure, source=experiment.source, recipe=recipe)
        for recipe, figure in figures
        if figure
    )
    return ExperimentNotes(
        name=storable(name),
        question=experiment.question,
        claims=experiment.claims,
        published=published,
        note=experiment.note if published else "",
    )


def _path_of(reference: str) -> Path:
    names = [path.stem for path in _BUILTIN.glob("*.toml")]
    if reference in names:
        return _BUILTIN / f"{reference}.toml"
    if reference.endswith(".toml") or "/" in reference or "\\" in reference:
        return at_home(reference)
    raise InputError(f"There is no experiment named '{reference}'.", suggest(reference, names))


def _read(path: Path) -> Experiment:
    try:
        experiment = Experiment.model_validate(read_toml(path))
    except ValidationError as error:
        raise InputError(f"{path}: {explain(error)}.", "docs/experiments.md lists the keys.") from error
    if experiment.hosts or experiment.recipes:
        raise InputError(
            f"{path}: `hosts` and `recipes` are not keys of an experiment.",
            "Give hosts with --host, and each recipe in a [[conditions]] table.",
        )
    return experiment
