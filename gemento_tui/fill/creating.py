"""From what a person asks for to a stored fill. Every mistake is found before a model is called."""

from collections.abc import Awaitable, Callable
from typing import Any

from core.basics.errors import InputError
from core.basics.files import at_home
from core.basics.frozen import Frozen
from core.basics.threads import in_background
from core.batch.hosts import require_model
from core.batch.plan import Plan
from core.batch.results import Condition
from core.batch.store import Batches
from core.recipes.loader import Setting, answer_settings
from core.text.json_data import schema_problem
from core.text.strings import storable
from gemento_tui.fill.filling import Filling
from gemento_tui.fill.job import Job, Rows, check_labels, read_labels
from gemento_tui.wiring.workbench import Warn, Workbench
from tools.filling.options import FLOW


class Request(Frozen):
    """The fields are the flags of `gemento fill`."""

    rows: str
    into: str
    out: str
    template: str = ""
    labels: tuple[str, ...] = ()
    label_file: str = ""
    free_text: bool = False
    answer_schema: str = ""
    recipe: str = "fill"
    overrides: tuple[str, ...] = ()
    sheet: str | None = None
    encoding: str | None = None
    limit: int | None = None
    no_model: bool = False


async def create(
    bench: Workbench, request: Request, model: Callable[[], Awaitable[str]], warn: Warn
) -> Filling:
    source, out, into = at_home(request.rows), at_home(request.out), storable(request.into).strip()
    if not into:
        raise InputError("The column to fill has no name.", "Give one with --into.")
    labels = dict.fromkeys((storable(label).strip() for label in request.labels), "")
    inputs = [source, *[at_home(request.label_file)] * bool(request.label_file)]
    labels |= read_labels(inputs[1]) if request.label_file else {}
    settings: list[Setting] = [*request.overrides, *["doubt_cut=1"] * request.no_model]
    recipe = bench.recipe(request.recipe, [*settings, *answer_settings(request.answer_schema, [*labels], ())])
    schema = recipe.answer.json_schema
    if schema is not None and not schema.get("properties"):
        raise InputError("The schema has no properties, so it gives no columns.", "Describe an object.")
    job = Job(
        source=str(source.absolute()),
        out=str(out.absolute()),
        into=into,
        template=storable(request.template),
        labels={label: labels.get(label, "") for label in recipe.answer.labels},
        fields=tuple(schema["properties"]) if schema else (),
        locale=bench.settings.locale,
        **request.model_dump(include={"sheet", "encoding", "limit"}),
    )
    bench.check_outputs([out], inputs)
    rows = await in_background(lambda: Rows(job))
    if lost := rows.sheet.check_output(out):
        warn(lost)
    if not (job.labels or schema or request.free_text) and (seen := rows.repeated_values()):
        job = job.replace(labels=dict.fromkeys(seen, ""))
        warn(
            f"The {len(seen)} values that {into} holds are taken as its labels. --free-text allows any other."
        )
    check_labels(job.labels)
    own = recipe.flow == FLOW
    if own and not (job.labels or schema or job.template or rows.given or request.free_text or recipe.system):
        raise InputError(
            f"Nothing says what belongs in {into}.",
            "Give --label, --schema or --template, or fill some cells.",
        )
    if request.no_model and not (job.labels and own):
        raise InputError("Without a model, only the recipe fill can work, and only on labels.")
    form = recipe.answer.replace(labels=tuple(job.labels), json_schema=schema and _nullable(schema), model="")
    # The whole column shows which values to withhold better than one row does, so the recipe keeps all.
    switches = recipe.switches.replace(column=into, withhold=False) if own else recipe.switches
    recipe = recipe.replace(answer=form, switches=switches)
    name = "none" if request.no_model else storable(await model())
    if not request.no_model:
        await require_model(bench.resources, (bench.host,), name)
    bench.read.update(path.resolve() for path in inputs)
    bench.keep_inputs()
    plan = Plan(
        set_name=storable(source.name),
        hosts=(bench.host,) if bench.host else (),
        fill=job.model_dump(mode="json"),
    )
    condition = Condition(key=0, name=recipe.name, model=name, recipe=recipe)
    key = Batches(bench.store.db).create(f"{plan.set_name}: fill {into}", plan, [condition], (), ())
    filling = Filling(bench, key)
    filling.rows = rows
    return filling


def _nullable(schema: dict[str, Any]) -> dict[str, Any]:
    """A row may lack any value, and a model that must give one makes it up."""
    loose = {key: value for key, value in schema.items() if key != "required"} | {"type": "object"}
    fields = {
        name: {"anyOf": [one, {"type": "null"}]} | _about(one) if schema_problem(loose, {name: None}) else one
        for name, one in schema["properties"].items()
    }
    return loose | {"properties": fields}


def _about(field: Any) -> dict[str, str]:
    return {"description": field["description"]} if isinstance(field, dict) and "description" in field else {}
