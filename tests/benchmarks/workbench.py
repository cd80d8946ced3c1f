"""`act` beside a plain tool loop on WorkBench (Styles et al., 2024), scored by the end state.

    python -m tests.benchmarks.workbench DATA SERVER RESULTS.jsonl --templates 2,6,10 --count 40

DATA holds tasks.jsonl, with `id`, `domain`, `template`, `prompt` and `calls`. SERVER is a command line:
`SERVER serve DOMAIN LOG` serves a fresh office over MCP, and `SERVER score TASKS ID LOG` prints `right`
and `harm`. Trials that are in RESULTS already are not run again. The model comes from the environment.
"""

import argparse
import itertools
import json
import shlex
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from gemento_tui import Lab


def drawn(tasks, templates, count):
    """One from each template in turn."""
    groups = defaultdict(list)
    for task in tasks:
        if task["template"] in templates:
            groups[task["domain"], task["template"]].append(task)
    rounds = itertools.zip_longest(*(groups[key] for key in sorted(groups)))
    return [task for tasks in rounds for task in tasks if task][:count]


def trial(task, recipe, given):
    server = shlex.split(given.server)
    with tempfile.TemporaryDirectory() as folder:
        log = f"{folder}/log.jsonl"
        serving = shlex.join([*server, "serve", task["domain"], log])
        with Lab(db=given.results.with_suffix(".db"), mcp=serving) as lab:
            settings = {"tool_calls": given.calls, "call_seconds": 1800, "num_predict": 250, "temperature": 0}
            run = lab.start(task["prompt"], recipe=recipe, settings=settings, allow_writes=True).run()
            if run.status == "failed":
                sys.exit(run.error)
        scoring = [*server, "score", str(given.data / "tasks.jsonl"), task["id"], log]
        score = json.loads(subprocess.run(scoring, capture_output=True, check=True).stdout)
    return {"task": task["id"], "recipe": recipe, "session": run.id, **score}


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    for name in ("data", "server", "results"):
        parser.add_argument(name, type=str if name == "server" else Path)
    parser.add_argument("--templates", type=lambda text: set(map(int, text.split(","))), required=True)
    parser.add_argument("--count", type=int, default=40)
    parser.add_argument("--calls", type=int, default=16, help="The limit on tool calls, for every recipe.")
    parser.add_argument("--recipe", action="append")
    parser.add_argument("--minutes", type=float, default=float("inf"), help="Start no trial after this long.")
    given = parser.parse_args()
    tasks, recipes = (
        drawn(lines(given.data / "tasks.jsonl"), given.templates, given.count),
        given.recipe or ["act", "raw"],
    )
    end, done = (
        time.monotonic() + 60 * given.minutes,
        {(one["task"], one["recipe"]) for one in lines(given.results)},
    )

    def work_through(domain):
        """One job to a domain, so that the server has read each trial's tools in the trial before."""
        for recipe, task in itertools.product(recipes, tasks):
            if task["domain"] == domain and (task["id"], recipe) not in done and time.monotonic() < end:
                result = trial(task, recipe, given)
                with given.results.open("a") as file:
                    print(json.dumps(result), file=file)

    with ThreadPoolExecutor(4) as jobs:
        list(jobs.map(work_through, {task["domain"] for task in tasks}))
    print(f"doing nothing: {sum(not task['calls'] for task in tasks)} of {len(tasks)} right")
    for recipe in recipes:
        own = [
            one
            for one in lines(given.results)
            if one["recipe"] == recipe and one["task"] in {t["id"] for t in tasks}
        ]
        right, harm = (sum(one[key] for one in own) for key in ("right", "harm"))
        print(f"{recipe}: {right} right, {len(own) - right - harm} did nothing, {harm} wrong changes")
