"""The whole time of `gemento report` on 10,000 trials, and of `gemento tasks` on as many tasks."""

import json
import random
import resource
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from core.batch.marking import Marks
from core.batch.plan import Plan, in_order
from core.batch.results import Attempt, Condition, Trace
from core.batch.store import Batches
from core.engine.state import Setup
from core.protocols.task import Score
from core.store.database import Database
from core.store.sessions import Sessions
from tasksets.builtin.parts.cases import number_case
from tasksets.scorers import TextGold
from tests.support.recipes import load_recipe

RECIPES = ("raw", "abc", "pevr", "pevr-no-plan")
LABELS = ("billing", "delivery", "account", "returns", "sales", "press")
TRIALS = 10_000


def store_batch(db, repeats, labelled=False):
    rng, batches, sessions = random.Random(0), Batches(db), Sessions(db)
    conditions = [Condition(key=k, name=n, model="m", recipe=load_recipe(n)) for k, n in enumerate(RECIPES)]
    cases = {
        str(n): number_case(f"What is {n} + 1?", n + 1).replace(id=str(n), category=f"kind {n % 8}")
        for n in range(TRIALS // len(RECIPES) // repeats)
    }
    if labelled:
        cases = {key: case.replace(gold=TextGold(value=LABELS[int(key) % 6])) for key, case in cases.items()}
    slots = list(in_order(list(cases), conditions, repeats))
    plan = Plan(set_name="made-up", repeats=repeats, command="gemento batch made-up")
    with db.write():
        key = batches.create("benchmark", plan, conditions, list(cases.values()), slots)
        for slot in slots:
            setup = Setup(task=cases[slot.task].task, recipe=conditions[slot.condition].recipe, model="m")
            answer = (
                f"Mail {slot.task} belongs under **{rng.choice((*LABELS, 'spam'))}**." if labelled else "7"
            )
            costs = {"calls": 3, "prompt_tokens": 900, "seconds": 9.5}
            session = sessions.create(setup, None, batch=key, answer=answer, **costs)
            scores = tuple(rng.choice((0, 0.25, 0.5, 1, 1)) for _ in range(1 + slot.condition))
            attempts = tuple(Attempt(score, score < 1, True, True) for score in scores)
            failure = "wrong answer" if scores[-1] < 1 else None
            trace = Trace(scores[0], "settled", 1, "proposer")
            batches.begin(key, slot, session.id)
            batches.record(
                key, slot, Marks(Score(value=scores[-1], reason=""), failure, (scores, attempts, None), trace)
            )
    return key


def timed(*arguments):
    """The output, the seconds on the clock and the seconds of processor time."""
    before, started = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), time.perf_counter()
    command = [sys.executable, "-m", "gemento_tui", *arguments]
    output = subprocess.run(command, check=True, capture_output=True).stdout
    return (
        output,
        time.perf_counter() - started,
        sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before,
    )


def main():
    for repeats in (1, 10):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "lab.db")
            with closing(Database(path)) as db:
                key = store_batch(db, repeats)
            for flags in ((), ("--html", Path(folder, "report.html")), ("--json",)):
                output, clock, processor = timed("report", key, "--db", path, *flags)
                name = flags[0] if flags else "terminal"
                print(f"{repeats:>2} repeats, {name:<8}: {clock:.2f} s, {processor:.2f} s of processor time")
            assert sum(condition["trials"] for condition in json.loads(output)["conditions"]) == TRIALS
            for count in (TRIALS // 10, TRIALS) if repeats == 1 else ():
                tasks = Path(folder, "tasks.csv")
                tasks.write_text(
                    "prompt,answer\n" + "".join(f"What is {n} + 1?,{n + 1}\n" for n in range(count))
                )
                _, clock, processor = timed("tasks", tasks, "--db", path)
                print(f"tasks on {count:,}: {clock:.2f} s, {processor:.2f} s of processor time")


if __name__ == "__main__":
    main()
