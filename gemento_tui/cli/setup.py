"""`gemento setup` and `gemento doctor`."""

import asyncio
from contextlib import closing
from dataclasses import asdict
from typing import Any

import click
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

from core.text.strings import printable
from gemento_tui.cli.embeddings import ask_to_download, offer_embeddings
from gemento_tui.cli.options import db_option, json_option, with_settings
from gemento_tui.cli.output import console, print_json, say, tell
from gemento_tui.runtime import Runtime
from gemento_tui.runtime.doctor import examine
from gemento_tui.runtime.plan import SetupPlan, plan_setup
from gemento_tui.runtime.progress import SetupProgress
from gemento_tui.runtime.setup import run_setup
from gemento_tui.wiring.embedder import embedder_of
from gemento_tui.wiring.settings import Settings


@click.command()
@click.option("--yes", "-y", is_flag=True, help="Download without asking.")
@click.option("--embeddings", is_flag=True, help="Get only the embedding model, for comparing by meaning.")
@with_settings
def setup(settings: Settings, yes: bool, embeddings: bool) -> None:
    async def set_up(runtime: Runtime) -> None:
        await offer_setup(runtime, yes=yes)
        say(f"Ready: {await runtime.model()}. Open the lab with `gemento`.")

    with closing(Runtime(settings)) as runtime:
        if embeddings:
            offer_embeddings(model := embedder_of(runtime), yes=yes)
            model.vectors(["A first text proves that it runs."])
            say(model.lack or f"Ready: the embedding model {model.name}.")
        else:
            asyncio.run(set_up(runtime))


async def offer_setup(runtime: Runtime, *, yes: bool = False) -> None:
    """Say what is missing, ask once, and get it. Raises unless the runtime is then ready."""
    if plan := await plan_setup(runtime):
        ask_to_download(plan.describe(), "gemento setup", yes=yes)
        await _run_with_progress(runtime, plan)


async def _run_with_progress(runtime: Runtime, plan: SetupPlan) -> None:
    screen = console(stderr=True)
    columns = (TextColumn("  "), BarColumn(), TaskProgressColumn(), TimeElapsedColumn())
    stage, tenth = "", 0
    with Progress(*columns, console=screen, transient=True, disable=not screen.is_terminal) as bar:

        def show(progress: SetupProgress) -> None:
            nonlocal stage, tenth
            if progress.stage != stage:
                stage, tenth = progress.stage, 0
                for task in bar.task_ids:
                    bar.remove_task(task)
                bar.add_task("", total=None)
                screen.print(printable(stage))
            bar.update(bar.task_ids[0], completed=progress.done, total=progress.total)
            if not screen.is_terminal and progress.total and progress.done * 10 // progress.total > tenth:
                tenth = progress.done * 10 // progress.total
                tell(f"  {tenth * 10}%")

        await run_setup(runtime, plan, show)


@click.command()
@click.option("--model", help="The model to check. [env: GEMENTO_MODEL]")
@click.option("--host", help="The server to check. [env: OLLAMA_HOST]")
@db_option
@json_option
def doctor(as_json: bool, **flags: Any) -> int:
    # Not `with_settings`: a broken config file is one of the findings.
    with console(stderr=True).status("Trying the server and the model"):
        findings = asyncio.run(examine(**flags))
    healthy = all(finding.ok for finding in findings)
    if as_json:
        print_json({"ok": healthy, "checks": [asdict(finding) for finding in findings]})
    else:
        for finding in findings:
            mark = "FIX" if not finding.ok else "note" if finding.fix else "ok"
            say(f"{mark:4} {finding.name:13} {finding.detail}")
            if finding.fix:
                say(f"{'':18} {finding.fix}")
    return 0 if healthy else 1
