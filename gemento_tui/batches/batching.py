"""Batches as the commands, the app and the Python API make, run and score them."""

import asyncio
import copy
import shlex
from collections.abc import Collection, Mapping, Sequence
from contextlib import closing
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

from pydantic import Field, ValidationError

from core.basics.errors import InputError
from core.basics.frozen import explain
from core.basics.limits import LARGEST_SEED
from core.basics.threads import in_background
from core.batch.hosts import require_model
from core.batch.plan import Plan, check_plan, in_order
from core.batch.results import BatchResults, Condition, TrialState
from core.batch.runner import Runner, Watcher
from core.batch.store import Batches
from core.model.connect import normalise_host
from core.recipes.loader import answer_settings
from core.recipes.schema import Recipe
from core.recipes.wordings import reworded
from core.store.database import Database
from core.store.sessions import Sessions
from core.text.strings import storable
from gemento_tui.batches.diagnosis import diagnosed
from gemento_tui.batches.rescoring import rescore
from gemento_tui.migrations.old_conditions import renew_conditions
from gemento_tui.wiring.workbench import Warn, Workbench
from tasksets.case import Case
from tasksets.catalog import builtin_sets
from tasksets.files.reading import Reading

UNSCORED: tuple[TrialState, ...] = ("pending", "running", "error")
_DRAWING = {"split", "difficulty", "length", "count", "scorer"}
_DRAW = {*_DRAWING, "draw", "limit", "encoding", "locale", "give_rules"}
SHARED = ("settings", "tools", "checks", "answer_schema", "labels", "rules", "context", "allow_writes")
"""The fields of a request that apply to every recipe."""
_FLAGS = {"settings": "set", "answer_schema": "schema"}


class Request(Reading):
    """A batch as a person asks for it. The fields are the flags of `gemento batch`."""

    tasks: str
    recipes: tuple[str, ...] = ()
    wordings: tuple[str, ...] = ()
    models: tuple[str, ...] = ()
    hosts: tuple[str, ...] = ()
    split: str | None = None
    difficulty: str | None = None
    length: str | None = Field(default=None, coerce_numbers_to_str=True)
    count: int | None = Field(default=None, ge=1)
    draw: int | None = Field(default=None, ge=0, le=LARGEST_SEED)
    limit: int | None = Field(default=None, ge=1)
    scorer: str | None = None
    repeats: int = Field(default=1, ge=1)
    seed: int = Field(default=0, ge=0, le=LARGEST_SEED)
    settings: tuple[str, ...] = ()
    tools: tuple[str, ...] = ()
    checks: tuple[str, ...] = ()
    answer_schema: str | None = None
    labels: tuple[str, ...] = ()
    rules: tuple[str, ...] = ()
    context: int | None = Field(default=None, ge=128)
    baseline: str | None = None
    allow_writes: bool = False

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> Self:
        """From flags or a form, where what is empty takes its default and other keys are passed over."""
        given = {name: value for name, value in values.items() if value not in (None, "", (), [])}
        try:
            return cls.model_validate({name: given[name] for name in cls.model_fields if name in given})
        except ValidationError as error:
            raise InputError(f"Cannot make this batch: {explain(error)}.") from error

    @property
    def least_tasks(self) -> int:
        """What is known of their number without drawing them, which takes seconds for thousands."""
        drawn = self.count if self.count and self.tasks in builtin_sets() else 1
        return min(drawn, self.limit or drawn)

    def command(self, *words: str) -> str:
        """A command line that starts with `words` and gives the fields as flags."""
        line = ["gemento", *words]
        for name, value in self.model_dump(exclude_defaults=True, exclude={"tasks"}).items():
            repeated = isinstance(value, tuple)
            flag = _FLAGS.get(name) or (name.removesuffix("s") if repeated else name.replace("_", "-"))
            for one in value if repeated else (value,):
                line += [f"--{flag}", *([] if one is True else [str(one)])]
        return storable(shlex.join(line))


class Draft(NamedTuple):
    """A batch that is checked and not yet stored."""

    title: str
    plan: Plan
    conditions: tuple[Condition, ...]
    cases: tuple[Case, ...]


class Arm(NamedTuple):
    """A recipe reference on a model."""

    recipe: str
    model: str
    label: str | None = None
    folder: Path = Path()
    wording: str | None = None


class Batching:
    def __init__(self, bench: Workbench) -> None:
        self.bench = bench

    @cached_property
    def store(self) -> Batches:
        return Batches(self.bench.store.db)

    async def create(self, request: Request, warn: Warn) -> str:
        """Check and store a batch. No model is called."""
        if not request.recipes:
            raise InputError("A batch needs a recipe.", "For example: --recipe raw --recipe abc-tools")
        request = await self.complete(request)
        arms = [
            Arm(recipe, model, wording=wording)
            for model in request.models
            for recipe in request.recipes
            for wording in (None, *request.wordings)
        ]
        title = f"{Path(request.tasks).name}: {', '.join(Path(recipe).name for recipe in request.recipes)}"
        command = request.command("batch", request.tasks)
        return await self.save(await self.draft(title, request, arms, warn, command=command))

    async def complete(self, request: Request) -> Request:
        """With the usual model, host and locale where it names none."""
        hosts = _distinct(request.hosts) or self._usual_hosts
        models = request.models or (await self.bench.runtime.model(),)
        locale = request.locale or self.bench.settings.locale
        return request.replace(hosts=hosts, models=models, locale=locale)

    def recipe(self, reference: str, request: Request, folder: Path = Path()) -> Recipe:
        """A recipe with what the request sets for all of them."""
        context = [f"options.num_ctx={request.context}"] if request.context else []
        form = answer_settings(request.answer_schema, request.labels, request.rules)
        added = request.model_dump(include={"tools", "checks", "allow_writes"})
        return self.bench.recipe(reference, [*request.settings, *context, *form], folder, **added)

    def shared(self, batch: str) -> Request:
        """What a stored batch set for all of its recipes."""
        plan = self.store.find(batch).plan
        return Request.of({"tasks": plan.set_name, **plan.shared})

    def cases(self, request: Request, warn: Warn) -> tuple[Case, ...]:
        if request.draw is not None and request.tasks not in builtin_sets():
            raise InputError("--draw is for built-in sets.", "Leave it out for a file.")
        drawing = request.model_dump(include=_DRAWING)
        taskset = self.bench.tasks(request.tasks, warn, request, seed=request.draw, **drawing)
        for notice in taskset.notices:
            warn(notice)
        return taskset.cases[: request.limit]

    async def draft(
        self, title: str, request: Request, arms: Sequence[Arm], warn: Warn, **more: Any
    ) -> Draft:
        """`more` are further fields of the `Plan`."""
        conditions = tuple(self._condition(key, arm, request) for key, arm in enumerate(arms))
        warn_of_hosts([condition.recipe for condition in conditions], warn)
        plan = Plan(
            set_name=storable(request.tasks),
            draw=request.model_dump(include=_DRAW, exclude_defaults=True),
            shared=request.model_dump(mode="json", include=set(SHARED), exclude_defaults=True),
            **request.model_dump(include={"seed", "repeats", "hosts", "baseline"}),
            **more,
        )
        check_plan(plan, conditions, request.least_tasks)
        cases = await asyncio.to_thread(self.cases, request, warn)
        check_plan(plan, conditions, len(cases))
        return Draft(storable(title), plan, conditions, cases)

    async def save(self, draft: Draft) -> str:
        """Store a batch once its models are known to be there. A race adds its trials as it goes."""
        models = [condition.model for condition in draft.conditions]
        stages = (stage for condition in draft.conditions for _, stage, _ in condition.recipe.walk())
        models += [stage.model for stage in stages if stage.model and not stage.host]
        for model in dict.fromkeys(models):
            own = draft.plan.model_hosts.get(model)
            await require_model(self.bench.resources, (own,) if own else draft.plan.hosts or (None,), model)
        tasks = [] if draft.plan.tuning else [case.id for case in draft.cases]
        slots = in_order(tasks, draft.conditions, draft.plan.repeats)
        self.bench.keep_inputs()
        return self.store.create(draft.title, draft.plan, draft.conditions, draft.cases, slots)

    async def run(
        self,
        batch: str,
        watcher: Watcher | None = None,
        *,
        hosts: Sequence[str] = (),
        jobs: int | None = None,
        states: Sequence[TrialState] = UNSCORED,
        only: Collection[int] = (),
    ) -> BatchResults:
        """Run what is left of a batch, or `only` of some conditions, errors included. Cancel it to pause."""
        info, bench = self.store.find(batch), self.bench
        # The usual host replaces one stored host, which may have moved, but not a list of them.
        fallback = info.plan.hosts if len(info.plan.hosts) > 1 else self._usual_hosts or info.plan.hosts
        chosen = _distinct(hosts) or fallback or (None,)
        with self.store.claim(info.id):
            if jobs and jobs != info.plan.jobs:
                self.store.update_plan(info.id, info.plan.replace(jobs=jobs))
            watcher = watcher or Watcher()
            for note in renew_conditions(self.store, info.id, bench.registry, only):
                watcher.notice(note)
            runner = Runner(bench.store, bench.resources, bench, info.id, chosen, watcher)
            await runner.run(jobs or info.plan.jobs or len(chosen), states, only)
        return self.results(info.id)

    def results(self, batch: str) -> BatchResults:
        """All that a report needs."""
        return diagnosed(self.bench.store, batch)

    async def rescore_apart(self, batch: str) -> int:
        """Rescore in a thread, on a connection of its own."""
        _ = self.bench.resources  # Made now, so that the copy shares it.
        bench = copy.copy(self.bench)

        def work() -> int:
            with closing(Database(bench.settings.db)) as db:
                bench.store = Sessions(db)
                return rescore(bench, batch)

        return await in_background(work)

    @property
    def _usual_hosts(self) -> tuple[str, ...]:
        return (self.bench.host,) if self.bench.host else ()

    def _condition(self, key: int, arm: Arm, request: Request) -> Condition:
        recipe = self.recipe(arm.recipe, request, arm.folder)
        if arm.wording:
            recipe = reworded(recipe, arm.wording, self.bench.registry)
        return Condition(key=key, name=arm.label or recipe.name, model=storable(arm.model), recipe=recipe)


def warn_of_hosts(recipes: Sequence[Recipe], warn: Warn) -> None:
    for host in sorted({stage.host for recipe in recipes for _, stage, _ in recipe.walk() if stage.host}):
        warn(f"A recipe sends some of its prompts to {host}.")


def _distinct(hosts: Sequence[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(normalise_host, hosts)))
