"""What a follow-up costs late in a long session, and how a resent chat grows the database."""

import argparse
import asyncio
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from core.protocols.chat import read_chat
from tests.support.lab import by_schema, scripted_lab
from tests.support.model_server import MODEL, ModelServer

WORDS = [
    f"{start}{end}"
    for start in ["bar", "cor", "del", "fen", "gal", "hol", "mar", "nor", "pel", "ros"]
    for end in range(300)
]


def sentence(rng, words):
    return " ".join(rng.choices(WORDS, k=words)) + "."


def command_seconds(path, session, recipe_server):
    """The processor time of `gemento continue`, as the least of three."""
    line = [sys.executable, "-m", "gemento_tui", "continue", session, "And bar7?", "--db", path]
    times = []
    for _ in range(3):
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run([*line, "--host", recipe_server.url], check=True, capture_output=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        times.append(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)
    return min(times)


async def follow_ups(path, recipe, turns):
    rng, spent = random.Random(0), []
    with scripted_lab(path) as lab, ModelServer(["Noted."], models=(MODEL, "m")) as server:
        session = await lab.run(
            recipe, lambda request: by_schema(request, sentence(rng, 40)), prompt="Hello."
        )
        for turn in range(2, turns + 1):
            began = time.process_time()
            session.ask(sentence(rng, 15))
            await session.run()
            spent.append(time.process_time() - began)
            if turn in (10, turns):
                began = time.process_time()
                lab.open(session.id)
                opening = time.process_time() - began
                print(
                    f"{recipe}, turn {turn:,}: {1000 * statistics.median(spent[-5:]):.1f} ms a follow-up,"
                    f" {1000 * opening:.0f} ms to open,"
                    f" {command_seconds(path, session.id, server):.2f} s as a command"
                )


async def resent_chat(path, messages):
    rng, chat = random.Random(0), []
    with scripted_lab(path) as lab:
        for _ in range(messages // 2):
            chat.append({"role": "user", "content": sentence(rng, 74)})
            task = read_chat(chat)
            session = await lab.run(
                "raw:whole_history=true,num_ctx=1000000", [sentence(rng, 74)], **dict(task)
            )
            chat.append({"role": "assistant", "content": session.info.answer})
    talk = sum(len(message["content"]) for message in chat)
    print(f"{talk / 1e3:.0f} kB of talk in {messages:,} messages takes {path.stat().st_size / 1e6:.2f} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=1000)
    parser.add_argument("--recipe", default="auto")
    parser.add_argument("--folder", type=Path, help="Keep the databases here.")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = given.folder or Path(scratch)
        for messages in (200, 400):
            asyncio.run(resent_chat(folder / f"chat-{messages}.db", messages))
        asyncio.run(follow_ups(folder / "turns.db", given.recipe, given.turns))
