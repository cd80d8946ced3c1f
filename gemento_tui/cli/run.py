"""`gemento run`, `continue`, `resume` and `fork`."""

import sys
from collections.abc import Awaitable
from pathlib import Path
from typing import Any

import click

from core.basics import limits
from core.basics.decoding import decode
from core.basics.errors import InputError, within
from core.basics.files import noting_reads, read_bytes
from core.engine.edits import parse_tattoo
from core.memory.tattoo import Tattoo
from core.recipes.loader import DEFAULT_RECIPE, Setting, additions, answer_settings
from core.session.tool_edits import json_arguments
from core.store.memories import Memories
from core.tables.writing import check_suffix
from core.text.document import Document
from gemento_tui.cli import options
from gemento_tui.cli.bench import ready_model, task_options, with_bench
from gemento_tui.cli.driver import drive
from gemento_tui.cli.options import PATH, SEED, Flags, context_option, doc_option, given, repeatable, stack
from gemento_tui.cli.output import tell
from gemento_tui.wiring.workbench import Workbench


def _rows_file(name: str) -> Path:
    check_suffix(Path(name))
    return Path(name)


_driving = stack(
    context_option,
    click.option("--steps", type=click.IntRange(0), help="Pause after this many more steps."),
    repeatable("--break", "breaks", metavar="STAGE", help="Pause before it."),
    options.quiet_option,
    options.writes_option,
    click.option("-o", "--output", type=_rows_file, metavar="ROWS.csv", help="Save a query's answer."),
    options.json_option,
    with_bench,
)
_changes = stack(
    click.option("--max-loops", type=click.IntRange(1), help="The loop budget."),
    repeatable("--tool", "tools", help="Give the recipe one more tool."),
    repeatable("--set", "changes", metavar="KEY=VALUE", help="Override a recipe setting."),
    options.answer_options,
)


@click.command()
@click.argument("prompt", required=False)
@click.option("--task", metavar="SET:ID", help="A task from a set, in place of a prompt.")
@click.option("--recipe", help="A built-in name or a TOML file.")
@click.option("--memory", metavar="SESSION", help="Start with what this session, or named memory, knows.")
@click.option("--seed", type=SEED, default=0, help="The model's seed.")
@stack(doc_option, options.set_options, options.reading_options, options.scorer_option)
@stack(options.give_rules_option, _changes, _driving)
def run(
    bench: Workbench, prompt: str | None, task: str | None, memory: str | None, **flags: Any
) -> Awaitable[int]:
    if (prompt is None) == (task is None):
        raise InputError(
            "Give either a prompt or --task SET:ID.", 'For example: gemento run "What is 6 * 7?"'
        )
    if task is None and (flags["columns"] or flags["template"] or flags["give_rules"]):
        raise InputError("--column, --template and --give-rules are for --task.", "Leave them out.")
    work = bench.case(task, tell, **task_options(flags)) if task else _text(prompt or "", flags)
    added = {"tools": flags["tools"], "checks": flags["checks"], "tool_files": given("tool_files")}
    recipe = bench.recipe(flags["recipe"] or DEFAULT_RECIPE, _settings(flags), **added)
    documents = _documents(bench, flags)
    if memory is not None:  # A wrong name is told before any server is asked for.
        Memories(bench.store).find(memory)

    async def start() -> int:
        model = await ready_model(bench)
        session = await bench.start(
            work, recipe, documents=documents, model=model, seed=flags["seed"], memory=memory, task_ref=task
        )
        return await drive(bench, session, flags)

    return start()


@click.command()
@click.argument("session")
@click.option("--approve", is_flag=True, help="Make the call that waits.")
@click.option("--arguments", metavar="JSON", help="With --approve: make it with these arguments.")
@click.option("--refuse", metavar="WHY", help="Do not make it, and tell the model why.")
@click.option("--happened", is_flag=True, help="Its outcome was unknown, and you found that it was made.")
@_driving
def resume(bench: Workbench, session: str, approve: bool, happened: bool, **flags: Any) -> Awaitable[int]:
    arguments, why = flags["arguments"], flags["refuse"]
    if approve + happened + (why is not None) > 1 or (arguments is not None and not approve):
        raise InputError(
            "Give one of --approve, --refuse and --happened.", "--arguments goes with --approve."
        )
    found = bench.open_memory(session)
    if (model := _named_model()) and model != found.setup.model:
        raise InputError(
            f"Session {found.id} runs on {found.setup.model}.",
            f"To change the model: gemento fork {found.id} --at {len(found.steps)} --model {model}",
        )
    found.adjust(host=bench.host, context=flags["context"])
    if approve:
        found.approve(None if arguments is None else json_arguments(arguments))
    elif happened:
        found.confirm()
    elif why is not None:
        found.refuse(why)
    return drive(bench, found, flags)


@click.command("continue")
@click.argument("session")
@click.argument("text")
@click.option("--recipe", help="Another recipe, from this turn on: a built-in name or a TOML file.")
@stack(doc_option, options.encoding_option, _driving)
def follow_up(bench: Workbench, session: str, text: str, recipe: str | None, **flags: Any) -> Awaitable[int]:
    text, files = _text(text, flags), given("tool_files")
    found, documents = bench.open_memory(session), _documents(bench, flags)
    chosen = bench.recipe(recipe, tool_files=files) if recipe else bench.offering(found.setup.recipe, files)
    bench.keep_inputs()
    found.ask(text, documents, model=_named_model(), recipe=chosen)
    found.adjust(host=bench.host, context=flags["context"])
    return drive(bench, found, flags)


@click.command()
@click.argument("session")
@click.option("--at", type=int, required=True, metavar="STEP", help="The last step to keep; 0 keeps none.")
@click.option("--tattoo", type=PATH, help="An edited Tattoo, as JSON.")
@click.option("--seed", type=SEED, help="Another seed.")
@stack(_changes, _driving)
def fork(bench: Workbench, session: str, at: int, tattoo: Path | None, **flags: Any) -> Awaitable[int]:
    parent = bench.open(session)
    with noting_reads(bench.read):
        edited = _read_tattoo(tattoo, parent.state_at(at).tattoo) if tattoo else None
    bench.keep_inputs()
    added = additions(parent.setup_at(at).recipe, tools=flags["tools"], checks=flags["checks"])
    settings = [*_settings(flags), *added]
    child = parent.fork(at, tattoo=edited, model=_named_model(), seed=flags["seed"], settings=settings)
    child.adjust(host=bench.host)
    return drive(bench, child, flags)


def _text(text: str, flags: Flags) -> str:
    return decode(sys.stdin.buffer.read(), "Standard input", flags["encoding"]) if text == "-" else text


def _read_tattoo(path: Path, current: Tattoo) -> Tattoo:
    text = decode(read_bytes(path, limits.TATTOO_BYTES), str(path))
    with within(path):
        return parse_tattoo(text, current)


def _documents(bench: Workbench, flags: Flags) -> tuple[Document, ...]:
    """What is said of a file that was left out is told at once, and kept for `--json`."""

    def warn(notice: str) -> None:
        tell(notice)
        flags.setdefault("warnings", []).append(notice)

    return bench.documents(flags["docs"], warn, flags["encoding"])


def _settings(flags: Flags) -> list[Setting]:
    """Each `--set`, and the flags that stand for one."""
    values = {"budget.loops": flags["max_loops"], "options.num_ctx": flags["context"]}
    return [
        *flags["changes"],
        *(f"{key}={value}" for key, value in values.items() if value),
        *answer_settings(flags["answer_schema"], flags["labels"], flags["rules"]),
    ]


def _named_model() -> str | None:
    """A model from the environment or the config file is only a default for new runs."""
    return given("model") or None
