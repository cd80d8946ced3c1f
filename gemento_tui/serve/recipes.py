"""The recipes on offer, and what a request may change in one."""

from collections.abc import Sequence
from typing import Any

from core.basics.errors import InputError
from core.plugins.registry import Registry
from core.recipes.answer_form import AnswerForm
from core.recipes.schema import Recipe, Stage
from gemento_tui.serve.errors import ApiError, invalid, unknown_model
from gemento_tui.serve.request import ChatRequest, ResponseFormat
from gemento_tui.serve.task import checked_schema
from gemento_tui.wiring.workbench import Workbench

_SAMPLING = {"temperature", "top_p", "top_k", "min_p", "repeat_penalty", "presence_penalty"}
_LEAST_TOP_P = 1e-6
_CALL_RETRIES = 2
# A client has chosen what history to send. Unless a recipe says otherwise, all that fits is shown.
_WHOLE_HISTORY = {"memory_turns": 10**9, "memory_tokens": 10**9}


class Catalogue:
    """All are read at the start. A request only ever looks a name up, so it cannot make us open a file."""

    def __init__(
        self,
        bench: Workbench,
        named: Sequence[str] = (),
        settings: Sequence[str] = (),
        *,
        tools: Sequence[str] = (),
        checks: Sequence[str] = (),
    ) -> None:
        self._recipes: dict[str, Recipe | InputError] = {}
        for reference in dict.fromkeys(named):
            recipe = bench.recipe(reference, settings, tools=tools, checks=checks)
            if self._recipes.setdefault(recipe.name, recipe) != recipe:
                raise InputError(f"Two recipes are called {recipe.name}.", "Give one of them another name.")
        for name in sorted(bench.registry.recipes.keys() - self._recipes.keys()):
            try:
                self._recipes[name] = bench.recipe(name, settings, tools=tools, checks=checks)
            except InputError as error:  # A setting such as judge.model fits only some.
                self._recipes[name] = error
        errors = [found for found in self._recipes.values() if isinstance(found, InputError)]
        if len(errors) == len(self._recipes):
            raise errors[0]

    @property
    def names(self) -> list[str]:
        return list(self._recipes)

    def find(self, name: str) -> Recipe:
        found = self._recipes.get(name)
        if found is None:
            raise unknown_model(name)
        if isinstance(found, InputError):
            raise ApiError(400, str(found), "model_not_usable", param="model")
        return found


def fitted(recipe: Recipe, request: ChatRequest, registry: Registry, *, has_functions: bool) -> Recipe:
    """The recipe with the request's sampling options, length limit and response format."""
    options = request.model_dump(include=_SAMPLING, exclude_none=True)
    if options.get("top_p") == 0:
        options["top_p"] = _LEAST_TOP_P
    if request.reasoning_effort:
        options["think"] = request.reasoning_effort not in ("none", "minimal")
    length = request.max_completion_tokens or request.max_tokens

    def fit_stage(stage: Stage) -> Stage:
        if stage.recipe:
            return stage.replace(recipe=fit(stage.recipe))
        if stage.check or not registry.replies[stage.reply].answers:
            return stage  # A limit meant for the answer would cut a plan or a verdict short.
        retries = max(stage.retries, _CALL_RETRIES * has_functions)
        return stage.replace(max_tokens=length or stage.max_tokens, retries=retries)

    def fit(one: Recipe) -> Recipe:
        stages = {name: fit_stage(stage) for name, stage in one.stages.items()}
        return one.replace(options=one.options.replace(**options), stages=stages)

    answer = _form(recipe.answer, request.response_format)
    if answer.json_schema is not None and any(request.stop):
        raise invalid("stop", "it could cut the JSON that this answer must be")
    switches = recipe.switches.replace(**_WHOLE_HISTORY | recipe.switches.model_dump(exclude_defaults=True))
    return fit(recipe).replace(answer=answer, switches=switches)


def _form(own: AnswerForm, wanted: ResponseFormat) -> AnswerForm:
    if wanted.type == "text" or (wanted.type == "json_object" and own.json_schema is not None):
        return own
    schema: dict[str, Any] = {"type": "object"}
    if wanted.type == "json_schema":
        if wanted.json_schema is None:
            raise invalid("response_format", "json_schema is missing")
        schema = checked_schema(wanted.json_schema.body, "response_format.json_schema.schema")
        if description := wanted.json_schema.description:
            schema = {"description": description} | schema
    if own.labels or own.json_schema not in (None, schema):
        raise invalid("response_format", "this recipe has other labels or another schema of its own")
    return own.replace(json_schema=schema)
