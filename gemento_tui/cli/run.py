"""`gemento run`, `continue`, `resume` and `fork`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from gemento_tui.cli.options import (
    SEED,
    answer_options,
    doc_option,
    encoding_option,
    give_rules_option,
    json_option,
    reading_of,
    reading_options,
    set_options,
    stack,
    with_settings,
    writes_option,
)

if TYPE_CHECKING:
    from core.recipes.loader import Setting
    from core.session import Session
    from core.text.document import Document
    from gemento_tui.wiring.settings import Settings
    from gemento_tui.wiring.workbench import Workbench

_context_option = click.option("--context", type=click.IntRange(128), help="The context size in tokens.")
_driving = stack(
    click.option("--steps", type=click.IntRange(0), help="Pause after this many more steps."),
    click.option("--break", "breaks", multiple=True, metavar="STAGE", help="Pause before it. Repeatable."),
    click.option("--quiet", is_flag=True, help="Print no progress."),
    writes_option,
    click.option("-o", "--output", type=Path, metavar="ROWS.csv", help="Save the rows of a query's answer."),
    json_option,
    with_settings,
)
_changes = stack(
    click.option("--max-loops", type=click.IntRange(1), help="The loop budget."),
    click.option("--tool", "tools", multiple=True, help="Give the recipe one more tool. Repeatable."),
    click.option("--set", "changes", multiple=True, metavar="KEY=VALUE", help="Override a recipe setting."),
    answer_options,
    _context_option,
)


@click.command()
@click.argument("prompt", required=False)
@click.option("--task", "task_ref", metavar="SET:ID", help="A task from a set, in place of a prompt.")
@click.option("--recipe", help="A built-in name or a TOML file.")
@click.option("--scorer", help="For a task file: the scorer to use.")
@click.option("--memory", metavar="SESSION", help="Start with what this session, or named memory, knows.")
@click.option("--seed", type=SEED, default=0, help="The model's seed.")
@stack(doc_option, set_options, reading_options, give_rules_option, _changes, _driving)
def run(
    prompt: str | None,
    task_ref: str | None,
    recipe: str | None,
    seed: int,
    docs: tuple[Path, ...],
    **flags: Any,
) -> int:
    """Run a prompt or a task through a recipe. A PROMPT of - is read from standard input."""
    from core.basics.decoding import decode
    from core.basics.errors import InputError
    from core.recipes.loader import DEFAULT_RECIPE
    from core.store.memories import Memories
    from gemento_tui.cli.driver import drive, ready_model
    from gemento_tui.cli.output import tell

    if (prompt is None) == (task_ref is None):
        raise InputError(
            "Give either a prompt or --task SET:ID.", 'For example: gemento run "What is 17 * 23?"'
        )
    if task_ref is None and (flags["columns"] or flags["template"] or flags["give_rules"]):
        raise InputError("--column, --template and --give-rules are for --task.", "Leave them out.")
    if prompt == "-":
        prompt = decode(sys.stdin.buffer.read(), "Standard input", flags["encoding"])

    async def start(bench: "Workbench") -> "Session":
        drawing = {name: flags[name] for name in ("split", "difficulty", "length", "count", "scorer")}
        work = bench.case(task_ref, tell, reading_of(flags), **drawing) if task_ref else prompt or ""
        chosen = bench.recipe(
            recipe or DEFAULT_RECIPE,
            _settings(flags),
            tools=flags["tools"],
            checks=flags["checks"],
            tool_files=click.get_current_context().params["tool_files"],
        )
        documents = _documents(bench, docs, flags)
        if flags["memory"] is not None:  # A wrong name is told before any server is asked for.
            Memories(bench.store).find(flags["memory"])
        model = await ready_model(bench)
        return await bench.start(
            work,
            chosen,
            documents=documents,
            model=model,
            seed=seed,
            memory=flags["memory"],
            task_ref=task_ref,
        )

    return drive(start, flags)


@click.command()
@click.argument("session")
@click.option("--approve", is_flag=True, help="Make the call that waits.")
@click.option("--arguments", metavar="JSON", help="With --approve: make it with these arguments.")
@click.option("--refuse", metavar="WHY", help="Do not make it, and tell the model why.")
@click.option("--happened", is_flag=True, help="Its outcome was unknown, and you found that it was made.")
@stack(_context_option, _driving)
def resume(
    session: str, approve: bool, arguments: str | None, refuse: str | None, happened: bool, **flags: Any
) -> int:
    """Go on with a paused or failed session."""
    from core.basics.errors import InputError
    from core.session.tool_edits import json_arguments
    from gemento_tui.cli.driver import drive

    if approve + happened + (refuse is not None) > 1 or (arguments is not None and not approve):
        raise InputError(
            "Give one of --approve, --refuse and --happened.", "--arguments goes with --approve."
        )

    async def reopen(bench: "Workbench") -> "Session":
        found = _reopened(bench, session, flags)
        if approve:
            found.approve(None if arguments is None else json_arguments(arguments))
        elif happened:
            found.confirm()
        elif refuse is not None:
            found.refuse(refuse)
        return found

    return drive(reopen, flags)


@click.command("continue")
@click.argument("session")
@click.argument("text")
@click.option("--recipe", help="Another recipe, from this turn on: a built-in name or a TOML file.")
@stack(doc_option, encoding_option, _context_option, _driving)
def follow_up(session: str, text: str, recipe: str | None, docs: tuple[Path, ...], **flags: Any) -> int:
    """Ask a follow-up that knows the session so far. A TEXT of - is read from standard input."""
    from core.basics.decoding import decode
    from gemento_tui.cli.driver import drive

    if text == "-":
        text = decode(sys.stdin.buffer.read(), "Standard input", flags["encoding"])

    async def ask(bench: "Workbench") -> "Session":
        found, documents = bench.open_memory(session), _documents(bench, docs, flags)
        files = click.get_current_context().params["tool_files"]
        chosen = (
            bench.recipe(recipe, tool_files=files) if recipe else bench.offering(found.setup.recipe, files)
        )
        bench.keep_inputs()
        found.ask(text, documents, model=_named_model(flags["settings"]), recipe=chosen)
        found.adjust(host=bench.host, context=flags["context"])
        return found

    return drive(ask, flags)


@click.command()
@click.argument("session")
@click.option("--at", type=int, required=True, metavar="STEP", help="The last step to keep; 0 keeps none.")
@click.option("--tattoo", "tattoo_file", type=click.Path(path_type=Path), help="An edited Tattoo, as JSON.")
@click.option("--seed", type=SEED, help="Another seed.")
@stack(_changes, _driving)
def fork(session: str, at: int, tattoo_file: Path | None, seed: int | None, **flags: Any) -> int:
    """Branch from a step, with an edited Tattoo or another model, setting or seed."""
    from core.basics.files import noting_reads
    from core.recipes.loader import additions
    from gemento_tui.cli.driver import drive, read_tattoo

    async def branch(bench: "Workbench") -> "Session":
        parent = bench.open(session)
        with noting_reads(bench.read):
            tattoo = read_tattoo(tattoo_file, parent.state_at(at).tattoo) if tattoo_file else None
        bench.keep_inputs()
        child = parent.fork(
            at,
            tattoo=tattoo,
            model=_named_model(flags["settings"]),
            seed=seed,
            settings=[
                *_settings(flags),
                *additions(parent.setup_at(at).recipe, tools=flags["tools"], checks=flags["checks"]),
            ],
        )
        child.adjust(host=bench.host)
        return child

    return drive(branch, flags)


def _documents(bench: "Workbench", paths: tuple[Path, ...], flags: dict[str, Any]) -> tuple["Document", ...]:
    """What is said of a file that was left out is told at once, and kept for `--json`."""
    from gemento_tui.cli.output import tell

    def warn(notice: str) -> None:
        tell(notice)
        flags.setdefault("warnings", []).append(notice)

    return bench.documents(paths, warn, flags["encoding"])


def _reopened(bench: "Workbench", reference: str, flags: dict[str, Any]) -> "Session":
    from core.basics.errors import InputError

    found = bench.open_memory(reference)
    if (model := _named_model(flags["settings"])) and model != found.setup.model:
        raise InputError(
            f"Session {found.id} runs on {found.setup.model}.",
            f"To change the model: gemento fork {found.id} --at {len(found.steps)} --model {model}",
        )
    found.adjust(host=bench.host, context=flags["context"])
    return found


def _settings(flags: dict[str, Any]) -> list["Setting"]:
    """Each `--set`, and the flags that stand for one."""
    from core.recipes.loader import answer_settings

    values = {"budget.loops": flags["max_loops"], "options.num_ctx": flags["context"]}
    return [
        *flags["changes"],
        *(f"{key}={value}" for key, value in values.items() if value),
        *answer_settings(flags["answer_schema"], flags["labels"], flags["rules"]),
    ]


def _named_model(settings: "Settings") -> str | None:
    """The model given by flag. One from the environment or the config is only a default for new runs."""
    by_flag = click.get_current_context().params.get("model")
    return settings.model if by_flag else None
