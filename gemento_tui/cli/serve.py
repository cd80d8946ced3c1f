"""`gemento serve`."""

from typing import TYPE_CHECKING, Any

import click

from gemento_tui.cli.options import with_settings, writes_option

if TYPE_CHECKING:
    from socket import socket

    from gemento_tui.serve.guard import Access
    from gemento_tui.serve.runs import ServedRun
    from gemento_tui.wiring.settings import Settings


@click.command()
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8400, show_default=True, help="0: any free one."
)
@click.option(
    "--bind", default="127.0.0.1", show_default=True, help="Beyond loopback, set GEMENTO_SERVE_KEY."
)
@click.option("--recipe", "recipes", multiple=True, help="Serve this beside the built-in ones. Repeatable.")
@click.option(
    "--set", "changes", multiple=True, metavar="KEY=VALUE", help="Override a setting of every recipe."
)
@click.option("--check", "checks", multiple=True, help="A check that every answer must pass. Repeatable.")
@click.option("--tool", "tools", multiple=True, help="Give every recipe one more tool. Repeatable.")
@writes_option
@click.option("--context", type=click.IntRange(128, 10_000_000), help="The context size in tokens.")
@click.option("--jobs", type=click.IntRange(1), default=16, show_default=True, help="Requests run at once.")
@click.option(
    "--queue", type=click.IntRange(0), default=256, show_default=True, help="Requests that may wait."
)
@click.option("--allow-origin", "origins", multiple=True, help="A web page that may use it. Repeatable.")
@click.option("--no-store", is_flag=True, help="Keep no sessions.")
@click.option("--quiet", is_flag=True, help="Print no line for each request.")
@with_settings
def serve(settings: "Settings", **flags: Any) -> int:
    """Serve recipes as models, behind the APIs of OpenAI and Ollama."""
    import asyncio
    import sys
    from contextlib import ExitStack, redirect_stdout
    from pathlib import Path
    from tempfile import TemporaryDirectory

    from gemento_tui.serve.guard import access_for
    from gemento_tui.serve.server import listen

    access = access_for(flags["bind"], flags["origins"])
    settings = settings.replace(context=flags["context"] or settings.context)
    with ExitStack() as stack:
        listener = stack.enter_context(listen(flags["bind"], flags["port"]))
        stack.enter_context(redirect_stdout(sys.stderr))  # A user's tool may print.
        if flags["no_store"]:  # Web search needs a file for its cache and its rate limit.
            settings = settings.replace(db=Path(stack.enter_context(TemporaryDirectory()), "search.db"))
        return asyncio.run(_serve(settings, access, listener, flags))


async def _serve(settings: "Settings", access: "Access", listener: "socket", flags: dict[str, Any]) -> int:
    from contextlib import closing

    from gemento_tui.cli.driver import ready_model
    from gemento_tui.cli.main import INTERRUPTED
    from gemento_tui.cli.output import tell
    from gemento_tui.serve.guard import netloc
    from gemento_tui.serve.recipes import Catalogue
    from gemento_tui.serve.runs import Runs
    from gemento_tui.serve.server import Server
    from gemento_tui.wiring.workbench import Workbench

    added = {name: flags[name] for name in ("tools", "checks", "allow_writes")}
    async with Workbench(settings) as bench:
        catalogue = Catalogue(bench, flags["recipes"], flags["changes"], **added)
        if store := not flags["no_store"]:
            bench.keep_inputs()
        model = await ready_model(bench)
        runs = Runs(bench, catalogue, model, jobs=flags["jobs"], queue=flags["queue"], store=store)
        with closing(runs):
            server = Server(runs, access, (lambda *_: None) if flags["quiet"] else _log)
            url = f"http://{netloc(flags['bind'])}:{listener.getsockname()[1]}/v1"
            tell(f"Serving {len(catalogue.names)} recipes on {model} at {url}")
            await server.serve([listener])
    return INTERRUPTED if server.interrupted else 0


def _log(run: "ServedRun", ending: str) -> None:
    from contextlib import suppress

    from core.text.strings import counted, shorten
    from gemento_tui.cli.output import tell

    info = run.session.info
    cost = f"{counted(info.calls, 'call')}, {info.seconds:.1f} s"
    with suppress(OSError):  # A closed terminal must not cost a client its answer.
        tell(f"{info.id} {info.recipe} ({cost}): {shorten(ending, 200)}")
