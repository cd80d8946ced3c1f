"""How often all of a question's supporting sentences reach the first prompt. No model is called.

python -m tests.benchmarks.evidence FILE [first|second]

FILE is HotpotQA or MuSiQue. MuSiQue marks paragraphs, so there a sentence counts that holds the answer
to a step. It uses the embedding model of your settings; compare with GEMENTO_EMBEDDINGS=none.
"""

import asyncio
import json
import sys
import tempfile
from pathlib import Path

from core.protocols.task import Task
from core.stats.intervals import wilson
from core.text.document import Document
from core.text.measure import folded
from core.text.passages import resolve
from gemento_tui.wiring.settings import load_settings
from gemento_tui.wiring.workbench import Workbench


def questions(path):
    """Each as a task, with the titles and texts that must be found."""
    text = path.read_text("utf-8")
    for row in json.loads(text) if path.suffix == ".json" else map(json.loads, text.splitlines()):
        if "context" in row:
            parts = [(title, "".join(sentences)) for title, sentences in row["context"]]
            wanted = [(title, dict(row["context"])[title][at][:60]) for title, at in row["supporting_facts"]]
        else:
            parts = [(one["title"], one["paragraph_text"]) for one in row["paragraphs"]]
            steps = row["question_decomposition"]
            wanted = [(parts[step["paragraph_support_idx"]][0], step["answer"]) for step in steps]
        documents = tuple(Document(name=title, text=text) for title, text in parts)
        yield Task(prompt=row["question"], documents=documents), wanted


async def reaches(bench, recipe, task, wanted):
    session = await bench.start(task.prompt, recipe, documents=task.documents, model="none")
    await session.run(steps=1)
    found = [resolve(ref, task.documents) for one in session.state.tattoo.active for ref in one.evidence]
    return all(
        folded(text) in folded(" ".join(one.text for one in found if one.source == title))
        for title, text in wanted
    )


async def main(path, half="", *recipes):
    asked = list(questions(Path(path)))
    asked = {"first": asked[: len(asked) // 2], "second": asked[len(asked) // 2 :]}.get(half, asked)
    with tempfile.TemporaryDirectory() as folder:
        async with Workbench(load_settings(db=Path(folder, "lab.db"))) as bench:
            for name in recipes or ("rag", "multihop"):
                count = sum([await reaches(bench, bench.recipe(name), *one) for one in asked])
                low, high = wilson(count / len(asked), len(asked))
                print(f"{name}: {count} of {len(asked)} ({low:.0%} to {high:.0%})")


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
