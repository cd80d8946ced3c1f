"""`gemento serve`."""

import sys
from contextlib import ExitStack, closing, redirect_stdout, suppress
from pathlib import Path
from socket import socket
from tempfile import TemporaryDirectory
from typing import Any

import click

from core.text.strings import counted, shorten
from gemento_tui.cli.bench import on_bench, ready_model
from gemento_tui.cli.options import Flags, repeatable, with_settings, writes_option
from gemento_tui.cli.output import INTERRUPTED, tell
from gemento_tui.serve import server
from gemento_tui.serve.guard import Access, access_for, netloc
from gemento_tui.serve.recipes import Catalogue
from gemento_tui.serve.runs import Runs, ServedRun
from gemento_tui.wiring.settings import Settings
from gemento_tui.wiring.workbench import Workbench


@click.command(context_settings={"show_default": True})
@click.option("--port", type=click.IntRange(0, 65535), default=8400, help="0: any free one.")
@click.option("--bind", default="127.0.0.1", help="Beyond loopback, set GEMENTO_SERVE_KEY.")
@repeatable("--recipe", "recipes", help="Serve this beside the built-in ones.")
@repeatable("--set", "changes", metavar="KEY=VALUE", help="Override a setting of every recipe.")
@repeatable("--check", "checks", help="A check that every answer must pass.")
@repeatable("--tool", "tools", help="Give every recipe one more tool.")
@writes_option
@click.option("--context", type=click.IntRange(128, 10_000_000), help="The context size in tokens.")
@click.option("--jobs", type=click.IntRange(1), default=16, help="Requests run at once.")
@click.option("--queue", type=click.IntRange(0), default=256, help="Requests that may wait.")
@repeatable("--allow-origin", "origins", help="A web page that may use it.")
@click.option("--no-store", is_flag=True, help="Keep no sessions.")
@click.option("--quiet", is_flag=True, help="Print no line for each request.")
@with_settings
def serve(settings: Settings, **flags: Any) -> int:
    access = access_for(flags["bind"], flags["origins"])
    settings = settings.replace(context=flags["context"] or settings.context)
    with ExitStack() as stack:
        listener = stack.enter_context(server.listen(flags["bind"], flags["port"]))
        stack.enter_context(redirect_stdout(sys.stderr))  # A user's tool may print.
        if flags["no_store"]:  # Web search needs a file for its cache and its rate limit.
            settings = settings.replace(db=Path(stack.enter_context(TemporaryDirectory()), "search.db"))
        return on_bench(settings, lambda bench: _serve(bench, access, listener, flags))


async def _serve(bench: Workbench, access: Access, listener: socket, flags: Flags) -> int:
    added = {name: flags[name] for name in ("tools", "checks", "allow_writes")}
    catalogue = Catalogue(bench, flags["recipes"], flags["changes"], **added)
    if store := not flags["no_store"]:
        bench.keep_inputs()
    model = await ready_model(bench)
    with closing(
        Runs(bench, catalogue, model, jobs=flags["jobs"], queue=flags["queue"], store=store)
    ) as runs:
        serving = server.Server(runs, access, (lambda *_: None) if flags["quiet"] else _log)
        url = f"http://{netloc(flags['bind'])}:{listener.getsockname()[1]}/v1"
        tell(f"Serving {len(catalogue.names)} recipes on {model} at {url}")
        await serving.serve([listener])
    return INTERRUPTED if serving.interrupted else 0


def _log(run: ServedRun, ending: str) -> None:
    info = run.session.info
    cost = f"{counted(info.calls, 'call')}, {info.seconds:.1f} s"
    with suppress(OSError):  # A closed terminal must not cost a client its answer.
        tell(f"{info.id} {info.recipe} ({cost}): {shorten(ending, 200)}")
