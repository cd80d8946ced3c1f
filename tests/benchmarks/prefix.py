"""How many of an `abc` run's prompt tokens llama.cpp still had from an earlier call, and how many it could.

Set `OLLAMA_HOST` and `GEMENTO_MODEL` as for the command. The server's own count falls when other programs
share it, so each prompt is also cut into tokens by the server, and held against the earlier ones. The
ceiling is what the best order could give: every line is read once, and is free wherever it comes again.
"""

import argparse
import asyncio
import os
import tempfile
from collections import Counter
from pathlib import Path

import httpx

from gemento_tui.wiring.settings import load_settings
from gemento_tui.wiring.workbench import Workbench
from tasksets.catalog import load_set


def tokens_of(server, messages):
    """The prompt as the model gets it, chat template and all. No model time is used."""
    sent = [{"role": message.role, "content": message.content} for message in messages]
    body = {"messages": sent, "chat_template_kwargs": {"enable_thinking": False}}
    text = server.post("/apply-template", json=body).raise_for_status().json()["prompt"]
    cut = server.post("/tokenize", json={"content": text, "with_pieces": True}).raise_for_status().json()
    return [str(token["piece"]) for token in cut["tokens"]]


def lines_of(tokens):
    lines = [[]]
    for token in tokens:
        lines[-1].append(token)
        if "\n" in token:
            lines.append([])
    return lines


def repeated(tokens, others):
    """How many tokens begin a line as one of the others' lines began, or end it as one ended."""
    seen = [line for other in others for line in lines_of(other)]
    ends = [line[::-1] for line in seen]
    return sum(min(len(line), shared(line, seen) + shared(line[::-1], ends)) for line in lines_of(tokens))


def shared(tokens, others):
    lengths = (len(os.path.commonprefix([tokens, other])) for other in others)  # noqa: RUF071
    return max(lengths, default=0)


def count(server, session):
    counts, earlier = Counter(), []
    calls = [call for step in session.steps for call in step.calls]
    for call in calls:
        tokens = tokens_of(server, call.request.messages)
        part = Counter(
            total=len(tokens),
            server=call.reply.cached_tokens or 0,
            previous=shared(tokens, earlier[-1:]),
            any_earlier=shared(tokens, earlier),
            ceiling=repeated(tokens, earlier),
        )
        counts.update(part)
        if earlier:
            counts.update({f"later_{name}": value for name, value in part.items()})
        earlier.append(tokens)
    return counts + Counter(calls=len(calls))


def report(name, counts):
    later = counts["later_total"] or 1
    print(
        f"{name}: {counts['calls']} calls, {counts['total']:,} prompt tokens, "
        f"{counts['server'] / counts['total']:.0%} of them cached. After the first call: "
        f"{counts['later_server'] / later:.0%} cached, {counts['later_previous'] / later:.0%} shared with "
        f"the call before, {counts['later_any_earlier'] / later:.0%} with any earlier call; "
        f"ceiling {counts['later_ceiling'] / later:.0%}."
    )


async def main(options, database):
    async with Workbench(load_settings(db=database)) as bench:
        sessions = (
            [bench.open(info.id) for info in bench.store.search(recipe="abc")] if options.stored else []
        )
        recipe = bench.recipe("abc", ["call_seconds=900", *options.set])
        for case in () if options.stored else load_set(options.tasks, split="dev", count=options.count).cases:
            sessions.append(await bench.start(case, recipe))
            await sessions[-1].run()
            if sessions[-1].info.error:
                raise SystemExit(sessions[-1].info.error)
        total = Counter()
        with httpx.Client(base_url=(await bench.runtime.host()).removesuffix("/v1"), timeout=600) as server:
            for session in filter(lambda session: session.info.calls, sessions):
                report(session.id, counts := count(server, session))
                total += counts
        if not total:
            raise SystemExit("No `abc` session has made a call.")
        report("In all", total)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", default="arithmetic")
    parser.add_argument("--count", type=int, default=2)
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    parser.add_argument("--db", type=Path, help="keep the sessions in this database")
    parser.add_argument(
        "--stored", action="store_true", help="count the `abc` sessions of --db, and run none"
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(main(options, options.db or Path(folder) / "lab.db"))
