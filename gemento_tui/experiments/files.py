"""Experiment files. docs/experiments.md is their reference."""

from pathlib import Path

from pydantic import Field, ValidationError

from core.basics.errors import InputError
from core.basics.files import at_home, noting_reads, read_toml
from core.basics.frozen import Frozen, explain
from core.batch.results import ExperimentNotes, Published
from core.text.strings import storable, suggest
from gemento_tui.batching import Arm, Batching, Draft, Request
from gemento_tui.workbench import Warn
from tasksets.catalog import builtin_sets

_BUILTIN = Path(__file__).with_name("builtin")
_SIZES = ("small", "large")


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


async def draft_experiment(batching: Batching, reference: str, flags: dict[str, object], warn: Warn) -> Draft:
    """`flags` are fields of `Request` that go before the file's, and `small_model` and `large_model`."""
    with noting_reads(batching.bench.read):
        path, experiment = _path_of(reference), load_experiment(reference)
    asked = Request.of({**flags, "tasks": experiment.tasks})
    request = _merged(experiment, asked, path.parent)
    given = {size: str(flags.get(f"{size}_model") or "") for size in _SIZES}
    if any(given.values()) and not experiment.needs_two_models:
        raise InputError(f"{path.stem} has no small and large model.", "Name its models with --model.")
    if all(given.values()):
        request = request.replace(models=request.models or (given["small"],))
    request = await batching.complete(request)
    sizes = _sizes(path.stem, given, request.models) if experiment.needs_two_models else {}
    pairs = [
        (entry, model)
        for entry in experiment.conditions
        for model in ((entry.model,) if entry.model else request.models)
    ]
    arms = [Arm(_filled(e.recipe, sizes), _filled(model, sizes), e.label, path.parent) for e, model in pairs]
    words = [word for size, model in sizes.items() for word in (f"--{size}-model", model)]
    command = asked.replace(models=request.models, hosts=request.hosts, locale=request.locale).command(
        "experiment", reference, *words
    )
    draft = await batching.draft(path.stem, request, arms, warn, command=command)
    figures = {one.name: entry.published for (entry, _), one in zip(pairs, draft.conditions, strict=True)}
    notes = _notes(path.stem, experiment, figures)
    return draft._replace(plan=draft.plan.replace(experiment=notes))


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


def _filled(text: str, sizes: dict[str, str]) -> str:
    for size, model in sizes.items():
        text = text.replace(f"{{{size}}}", model)
    return text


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
