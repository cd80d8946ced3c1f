"""Batch results made up for the tests of reports."""

import random

from core.batch.results import Attempt, BatchResults, Condition, TaskRow, TrialResult
from core.recipes.schema import Recipe
from tests.support.recipes import load_recipe


def results_of(scores, rows=None, **fields):
    """`scores` maps a recipe, or (recipe, model), to one entry for each task.

    An entry is a score, None for an error, a dict of a trial's fields, or a list of these for repeats.
    """
    conditions, trials = [], []
    for key, (name, entries) in enumerate(scores.items()):
        name, model = name if isinstance(name, tuple) else (name, "tiny")
        conditions.append(Condition(key=key, name=name, model=model, recipe=Recipe(name=name)))
        for task, entry in enumerate(entries):
            for repeat, one in enumerate(entry if isinstance(entry, list) else [entry]):
                given = {"state": "error", "error": "The server is down."} if one is None else one
                given = given if isinstance(given, dict) else {"score": given}
                trials.append(TrialResult(f"t{task}", key, repeat, **{"state": "scored"} | given))
    count = max(map(len, scores.values()))
    tasks = tuple(TaskRow(f"t{task}", **(rows[task] if rows else {})) for task in range(count))
    return BatchResults(
        "b0000001", **{"conditions": tuple(conditions)} | fields, tasks=tasks, trials=tuple(trials)
    )


def busy_results():
    """Four recipes on 24 tasks, with something for most tables and every chart."""
    rng = random.Random(3)

    def trial(chance, loops, tokens):
        scores = [float(rng.random() < 0.3)]
        while len(scores) < loops and not scores[-1]:
            scores.append(float(rng.random() < chance))
        return {
            "score": scores[-1],
            "failure": None if scores[-1] else rng.choice(["wrong answer", "wrong answer", "no answer"]),
            "calls": 2 * len(scores) - 1,
            "prompt_tokens": tokens * len(scores),
            "seconds": tokens * len(scores) / 31,
            "loop_scores": tuple(scores),
            "attempts": tuple(
                Attempt(score, not score, loops > 1, place < len(scores))
                for place, score in enumerate(scores, 1)
            ),
        }

    shapes = {"raw": (0, 1, 310), "pevr": (0.6, 4, 520), "pevr-no-plan": (0.2, 4, 380), "abc": (0.03, 6, 640)}
    scores = {name: [trial(*shape) for _ in range(24)] for name, shape in shapes.items()}
    scores["abc"][5] = None
    return results_of(
        scores,
        [{"category": ("sums", "logic")[task % 2], "prompt": f"Question {task}?"} for task in range(24)],
        conditions=tuple(
            Condition(key=key, name=name, model="tiny", recipe=load_recipe(name))
            for key, name in enumerate(shapes)
        ),
        created_at="2026-01-01T12:00:00",
        set_name="quick",
        command="gemento batch quick " + " ".join(f"--recipe {name}" for name in shapes),
    )
