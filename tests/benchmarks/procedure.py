"""One long procedure, killed with SIGKILL midway and resumed: its wrong steps, and what a step costs.

With no --host, a scripted model that makes no mistake reads every sentence, so only the lab is measured.
With --resolve, each doubt goes to a stand-in for the user, who knows the true update.
"""

import argparse
import asyncio
import statistics
import tempfile
import time
from collections import Counter, defaultdict
from contextlib import ExitStack
from pathlib import Path

from core.session.breakpoints import Breakpoints
from gemento_tui.wiring.settings import load_settings
from gemento_tui.wiring.workbench import Workbench
from tests.support.crashes import launch, query
from tests.support.model_server import MODEL, ModelServer
from tests.support.procedures import Procedure, true_update
from tools.techniques.procedure.state import Ledger


def killed_midway(known, db, flags, recipe):
    process = launch(["run", known.prompt, "--recipe", recipe, "--db", db, "--quiet", *flags])
    halfway = f"SELECT 1 FROM history WHERE summary LIKE '{len(known.told) // 2}, %'"
    while process.is_alive() and not query(db, halfway):
        time.sleep(0.2)
    ended = "Killed" if process.is_alive() else "Ended by itself"
    process.kill()
    process.join()
    print(f"{ended} after {query(db, 'SELECT count(*) FROM history')[0][0]:,} of the session's steps")
    return query(db, "SELECT id FROM sessions")[0][0]


async def measure(known, db, options):
    recipe = options.recipe
    async with Workbench(load_settings(db=db, host=options.host, model=options.model)) as bench:
        if options.resolve:
            chosen = bench.recipe(recipe, ["ask_judge=false", "think_on_doubt=false"])
            session = await bench.start(known.prompt, chosen, model=options.model)
        else:
            flags = ["--host", options.host, "--model", options.model]
            session = bench.open(killed_midway(known, db, flags, recipe))
        stop = Breakpoints(stages=frozenset(["doubt"] * options.resolve)).hit
        failures = 0  # A busy server may stall now and then.
        while session.next and failures < 5:
            await session.run(until=stop)
            failures += bool(session.info.error)
            if stop(session):
                ledger = Ledger.of(session.state.tattoo)
                right = true_update(known.told[ledger.current.number - 1], ledger.values)
                session.edit(
                    session.state.tattoo.keep(ledger.replace(current=ledger.current.replace(update=right)))
                )
        report(known, session)


def report(known, session):
    tattoo = session.state.tattoo
    events = Ledger.of(tattoo).events
    assert [event.number for event in events] == list(range(1, len(known.told) + 1)), session.info.error
    wrong = known.wrong_steps(tattoo)
    print(f"{known.name}: {len(wrong)} of {len(events):,} sentences wrong; none lost or doubled")
    print(
        f"  {dict(Counter(event.source for event in events))}, {session.state.progress.usage.calls:,} calls"
    )
    for event in wrong[:10]:
        print(f"  {event.source}: {event.number}. {event.sentence} => {event.update}")
    prompts, checks = defaultdict(list), defaultdict(list)
    for step in session.steps:
        prompts[step.loop] += [len(call.request.messages[-1].content) for call in step.calls]
        checks[step.loop] += [1000 * step.seconds] * (step.role == "apply")
    for first in (5, max(5, len(events) - 20)):
        loops = range(first, first + 20)
        sizes, spans = ([x for loop in loops for x in table[loop]] for table in (prompts, checks))
        size = f"{statistics.mean(sizes):.0f} characters a prompt" if sizes else "no call"
        print(f"  sentences {first} to {first + 19}: {size}, {statistics.median(spans):.1f} ms to apply one")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--length", type=int, default=1000)
    parser.add_argument("--story", type=int, default=0)
    parser.add_argument("--split", default="test")
    parser.add_argument("--traps", action="store_true")
    parser.add_argument("--resolve", action="store_true")
    parser.add_argument("--recipe")
    parser.add_argument("--host")
    parser.add_argument("--model", default=MODEL)
    parser.add_argument("--db", type=Path, help="a new file in which to keep the session")
    options = parser.parse_args()
    options.recipe = options.recipe or ("procedure" if options.host else "procedure:reuse_readings=false")
    known = Procedure(options.length, options.story, split=options.split, traps=options.traps)
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        if not options.host:
            server = stack.enter_context(ModelServer())
            server.script = lambda body: known.reply(body["messages"][-1]["content"], body.get("format"))
            options.host = server.url
        asyncio.run(measure(known, options.db or Path(folder) / "lab.db", options))
