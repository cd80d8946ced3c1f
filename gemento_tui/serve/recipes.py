"""The recipes on offer, and what a request may change in one."""

from collections.abc import Sequence
from typing import Any

from core.basics.errors import InputError
from core.plugins.registry import Registry
from core.recipes.answer_form import AnswerForm
from core.recipes.schema import Budget, Recipe, Stage
from gemento_tui.serve.errors import ApiError, invalid, unknown_model
from gemento_tui.serve.request import ChatRequest, ResponseFormat
from gemento_tui.serve.task import checked_schema
from gemento_tui.wiring.workbench import Workbench

_OPTIONS = {"temperature", "top_p", "top_k", "min_p", "repeat_penalty", "presence_penalty", "num_ctx"}
_LEAST = {"top_p": 1e-6, "top_k": 0}
_CHOOSING = {"whole_history", "memory_turns", "memory_tokens", "recalled_turns"}
_LONGEST, _MOST_STOPS, _CALL_RETRIES, _CALL_SECONDS = 1_000_000, 4, 2, 3600


class Catalogue:
    """All are read at the start. A request only ever looks a name up, so it cannot make us open a file."""

    def __init__(
        self,
        bench: Workbench,
        named: Sequence[str] = (),
        settings: Sequence[str] = (),
        **added: Any,
    ) -> None:
        """`added` are the keywords of `Workbench.recipe`, such as `tools`."""
        self._recipes: dict[str, Recipe | InputError] = {}
        for reference in dict.fromkeys(named):
            recipe = bench.recipe(reference, settings, **added)
            if self._recipes.setdefault(recipe.name, recipe) != recipe:
                raise InputError(f"Two recipes are called {recipe.name}.", "Give one of them another name.")
        for name in sorted(bench.registry.recipes.keys() - self._recipes.keys()):
            try:
                self._recipes[name] = bench.recipe(name, settings, **added)
            except InputError as error:  # A setting such as judge.model fits only some.
                self._recipes[name] = error
        errors = [found for found in self._recipes.values() if isinstance(found, InputError)]
        if len(errors) == len(self._recipes):
            raise errors[0]

    @property
    def names(self) -> list[str]:
        return list(self._recipes)

    def find(self, name: str) -> Recipe:
        found = self._recipes.get(name) or self._recipes.get(name.removesuffix(":latest"))
        if found is None:
            raise unknown_model(name)
        if isinstance(found, InputError):
            raise ApiError(400, str(found), "model_not_usable", param="model")
        return found


def fitted(recipe: Recipe, request: ChatRequest, registry: Registry, *, has_functions: bool) -> Recipe:
    """The recipe with the request's sampling options, limits and response format."""
    options = request.model_dump(include=_OPTIONS, exclude_none=True)
    options |= {name: max(options[name], least) for name, least in _LEAST.items() if name in options}
    options |= {} if request.thinks is None else {"think": request.thinks}
    length = min(max(request.max_tokens, 0), _LONGEST)
    # With one role, the server can stop for us. In a harness it would also cut the working short.
    stop = tuple(filter(None, request.stop)) if len(recipe.used) == 1 else ()

    def fit_stage(stage: Stage) -> Stage:
        if stage.recipe:
            return stage.replace(recipe=fit(stage.recipe))
        if stage.check or not registry.replies[stage.reply].answers:
            return stage  # A limit meant for the answer would cut a plan or a verdict short.
        return stage.replace(
            max_tokens=length or stage.max_tokens,
            retries=max(stage.retries, _CALL_RETRIES * has_functions),
            stop_at=(*stage.stop_at, *stop)[:_MOST_STOPS],
        )

    def fit(one: Recipe) -> Recipe:
        stages = {name: fit_stage(stage) for name, stage in one.stages.items()}
        extra = one.options.extra | request.passed_on
        return one.replace(options=one.options.replace(**options, extra=extra), stages=stages)

    # A client has chosen what history to send, and how long to wait. Only a recipe's own word overrides that.
    whole = not recipe.switches.model_dump(include=_CHOOSING, exclude_defaults=True)
    budget = Budget(call_seconds=_CALL_SECONDS).replace(**recipe.budget.model_dump(exclude_defaults=True))
    return fit(recipe).replace(
        answer=_form(recipe.answer, request.response_format),
        switches=recipe.switches.replace(whole_history=True) if whole else recipe.switches,
        budget=budget,
    )


def _form(own: AnswerForm, wanted: ResponseFormat) -> AnswerForm:
    named = wanted.json_schema or {}
    body, description = named.get("schema", wanted.body), named.get("description", wanted.description)
    if wanted.type == "text" or (body is None and own.json_schema is not None):
        return own
    if wanted.type == "json_schema" and body is None and not named:
        raise invalid("response_format", "json_schema is missing")
    schema = checked_schema(
        {"type": "object"} if body is None else body, "response_format.json_schema.schema"
    )
    if description:
        schema = {"description": str(description)} | schema
    if own.labels or own.json_schema not in (None, schema):
        raise invalid("response_format", "this recipe has other labels or another schema of its own")
    return own.replace(json_schema=schema)
