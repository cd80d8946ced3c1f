"""Time and memory of each reader at a usual size and at ten times that. Linear growth gives 10 or less."""

import json
import tempfile
import time
import timeit
import tracemalloc
from pathlib import Path

from core.engine.edits import parse_tattoo
from core.memory.tattoo import Tattoo
from core.text.json_reader import read_object
from core.text.passages import split_passages
from core.text.working import claims_in, conclusion
from tasksets.catalog import load_set
from tools.documents import load_documents
from tools.maths.expression import evaluate
from tools.retrieval.index import Index


def document(folder, times):
    path = folder / f"{times}.md"
    path.write_text(" ".join(f"Ferry {n} left quay {n % 97} at dawn with coal." for n in range(2000 * times)))
    return lambda: Index(split_passages(load_documents([path]), 50))


def task_file(folder, times):
    path = folder / f"{times}.csv"
    path.write_text("prompt,answer\n" + "".join(f"What is {n} + 1?,{n + 1}\n" for n in range(1000 * times)))
    return lambda: load_set(str(path))


def reply(folder, times):
    text = "So 237 boxes * 34 = 8,058 bolts {in all}.\n" * 200 * times + '{"correct": true}'
    return lambda: (claims_in(text), conclusion(text), read_object(text))


def tattoo(folder, times):
    text = json.dumps({"assertions": [{"text": f"Claim {n}."} for n in range(500 * times)]})
    return lambda: parse_tattoo(text, Tattoo())


def expression(folder, times):
    return lambda: evaluate(" + ".join(["12 * 3"] * 20 * times))


def measure(work):
    """The least of five, since one pause to collect garbage is longer than a small run."""
    seconds = min(timeit.repeat(work, "gc.enable()", timer=time.process_time, repeat=5, number=1))
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds, peak


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for make in (document, task_file, reply, tattoo, expression):
            usual, large = (measure(make(Path(folder), times)) for times in (1, 10))
            time_ratio, memory_ratio = large[0] / usual[0], large[1] / usual[1]
            print(f"{make.__name__}: {time_ratio:.1f} times the time, {memory_ratio:.1f} times the memory")
