"""Recall after 200 turns, and the time to choose from 10,000. docs/benchmarks.md gives the method.

With no flag it calls no chat model, and counts the questions whose fact reaches the prompt. It uses the
embedding model of the settings. `--ask` has a real model write the search words and answer: set `OLLAMA_HOST`
and `GEMENTO_MODEL` as for the command.
"""

import argparse
import asyncio
import random
import re
import statistics
import tempfile
import time
import tomllib
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

from core.engine.remembered import conversation
from core.engine.state import RunState, Setup
from core.memory.memo import with_chat
from core.memory.recall import Room, recall
from core.protocols.chat import read_chat
from gemento_tui.runtime import Runtime
from gemento_tui.wiring.embedder import embedder_of
from gemento_tui.wiring.settings import load_settings
from gemento_tui.wiring.workbench import Workbench
from tests.support.recipes import load_recipe

WORDING = tomllib.loads(Path(__file__).with_name("memory_chats.toml").read_text("utf-8"))
TURNS = 200
SYSTEM = {"role": "system", "content": "Answer in a few words."}
KINDS = ["told once"] * 15 + ["corrected later"] * 6 + ["corrected at once"] * 2 + ["corrected by value"] * 2


@dataclass
class Question:
    text: str
    kind: str
    right: str
    wrong: list[str]
    needs: list[str]
    """The user's messages without which it cannot be answered."""

    def answered_by(self, answer):
        """Naming the old value, or a like thing's, is wrong even beside the right one."""
        words = re.findall(r"\w+", answer.replace(",", "").casefold())
        named = {word.removesuffix("s") for word in words}
        right, *wrong = (value.casefold().removesuffix("s") in named for value in (self.right, *self.wrong))
        return right and not any(wrong)


def make_chat(split, seed):
    """200 turns as pairs of texts, and a question for each fact."""
    rng, wording, talk = random.Random(f"{split} {seed}"), WORDING[split], WORDING["small_talk"]
    topics = [line.split(" | ") for line in wording["topics"].strip().splitlines()]
    pools = {name: rng.sample(words.split(), len(words.split())) for name, words in WORDING["values"].items()}
    pools["number"] = [str(number) for number in rng.sample(range(1000, 9999), 50)]
    timed, questions = [], []

    def draw(name):
        pools[name].append(value := pools[name].pop(0))
        return value

    def say(moment, text, value):
        timed.append((moment, text, rng.choice(talk["replies"] + talk["echoes"]).format(value)))
        return text

    for (name, fact, later, asked, *alike), kind in zip(topics, rng.sample(KINDS, len(KINDS)), strict=True):
        old, new, *others = (draw(name) for _ in range(4))
        moment = rng.uniform(0, 0.9)
        needs = [say(moment, fact.format(old), old)]
        for text, value in zip(alike, others, strict=True):
            say(rng.random(), text.format(value), value)
        if kind == "corrected later":
            needs = [say(rng.uniform(moment + 0.02, 1), later.format(new), new)]
        elif kind == "corrected at once":
            needs.append(say(moment + 1e-9, rng.choice(wording["at_once"]).format(new=new), new))
        elif kind == "corrected by value":
            text = rng.choice(wording["by_value"]).format(old=old, new=new)
            needs.append(say(rng.uniform(moment + 0.02, 1), text, new))
        right, *wrong = (old, *others) if kind == "told once" else (new, old, *others)
        questions.append(Question(asked, kind, right, wrong, needs))
    idle = [(text.format(thing=thing), reply) for text, reply in talk["turns"] for thing in talk["things"]]
    timed += [(rng.random(), *turn) for turn in rng.sample(idle, TURNS - len(timed))]
    return [turn for _, *turn in sorted(timed)], questions


def as_messages(turns, question):
    texts = [*(text for turn in turns for text in turn), question]
    return [{"role": ("user", "assistant")[n % 2], "content": text} for n, text in enumerate(texts)]


def prompt_of(turns, question, recipe, embedder, words=""):
    state = RunState.start(Setup(task=read_chat(as_messages(turns, question)), recipe=recipe, model="m"))
    state = replace(state, tattoo=state.tattoo.replace(search_words=words))
    return "\n".join(message.content for message in conversation(state, question, embedder))


def print_shares(title, results):
    results = {"all": [one for kind in results.values() for one in kind], **dict(sorted(results.items()))}
    print(f"{title}: " + "; ".join(f"{kind} {sum(r)}/{len(r)}" for kind, r in results.items()))


def reach(options, embedder, words):
    """`words` are the search words that a model gave, by question."""
    chats = [make_chat(options.split, seed) for seed in range(options.seed, options.seed + options.chats)]
    for tokens in options.tokens:
        recipe, results = load_recipe(f"{options.recipe}:memory_tokens={tokens}"), defaultdict(list)
        for turns, questions in chats:
            for question in questions:
                prompt = prompt_of(turns, question.text, recipe, embedder, words.get(question.text, ""))
                results[question.kind].append(all(text in prompt for text in question.needs))
                if options.verbose and not results[question.kind][-1]:
                    print(f"  missed: {question.text} {question.needs}")
        print_shares(f"The fact is in {tokens:,} tokens", results)


def choosing(embedder, size=10_000):
    """Each turn adds an entry and asks a new question, as in a conversation."""
    chats = [make_chat("dev", seed) for seed in range(size // TURNS + 1)]
    memory = with_chat((), read_chat(as_messages([one for turns, _ in chats for one in turns], "?")).history)
    seconds = []
    for turn, question in enumerate(chats[0][1]):
        started = time.process_time()
        recall(memory[: size + turn], f"{question.text} {turn}", "", Room(2000), embedder)
        seconds.append(time.process_time() - started)
    print(
        f"Choosing from {size:,} turns: {1000 * statistics.median(seconds[1:]):.0f} ms of processor time,"
        f" at most {1000 * max(seconds[1:]):.0f} ms, and {seconds[0]:.1f} s the first time"
    )


async def ask(options, folder):
    """Gives the search words of every question, and puts the first few to the model."""
    turns, questions = make_chat(options.split, options.seed)
    results, sizes = defaultdict(list), []
    async with Workbench(load_settings(db=options.db or folder / "lab.db")) as bench:
        recipe = bench.recipe(
            options.recipe,
            ["call_seconds=900", "temperature=0", "num_predict=60", f"memory_tokens={options.tokens[0]}"],
        )

        async def start(history, question):
            return await bench.start([SYSTEM, *as_messages(history, question.text)], recipe)

        async def go_on(session, steps=None):
            await session.run(steps=steps)
            if session.info.error:
                raise SystemExit(session.info.error)
            return max(call.reply.prompt_tokens for step in session.steps for call in step.calls)

        sessions, words = [await start(turns, question) for question in questions], {}
        for question, session in zip(questions, sessions, strict=True):
            if session.next.name.endswith("searcher"):
                await go_on(session, steps=1)
                words[question.text] = session.state.tattoo.search_words
                print(f"{question.text} → {words[question.text]}", flush=True)
        for question, session in zip(questions[: options.ask], sessions, strict=False):
            sizes.append(await go_on(session))
            results[question.kind].append(right := question.answered_by(session.info.answer or ""))
            verdict = "ok   " if right else "WRONG"
            print(f"{verdict} {question.text} [{question.right}] {session.info.answer!r}", flush=True)
        if sizes:
            print_shares("Answered right", results)
            print(f"Prompt tokens: {statistics.mean(sizes):.0f}, at most {max(sizes)}")
    return words


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=("dev", "test"), default="dev")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--chats", type=int, default=20, help="conversations, with no model")
    parser.add_argument("--recipe", default="recall")
    parser.add_argument("--ask", type=int, metavar="N", help="put N of the 25 questions to a real model")
    parser.add_argument("--db", type=Path, help="keep the sessions in this database")
    parser.add_argument("--tokens", type=int, nargs="+", default=[2000, 500], help="the memory's room")
    parser.add_argument("--speed", action="store_true", help="also time a choice from 10,000 turns")
    parser.add_argument("--verbose", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        embedder = embedder_of(Runtime(load_settings(db=Path(name, "lab.db"))))
        print(embedder.lack or f"With the embedding model {embedder.name}")
        reach(options, embedder, {} if options.ask is None else asyncio.run(ask(options, Path(name))))
        if options.speed:
            choosing(embedder)
