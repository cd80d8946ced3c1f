"""Writes HotpotQA questions that their documents do not answer, as a task file for `gemento batch`.

python -m tests.benchmarks.declining FILE [first|second] > unanswered.jsonl

The supporting paragraphs are taken out, and so is any other that holds the answer. A task is right
if the reply says that the documents do not tell, in the words of `multihop`.
"""

import json
import sys
from pathlib import Path

from core.text.measure import folded
from tools.techniques.multihop.declining import NOT_TOLD


def unanswered(row):
    supporting = {title for title, _ in row["supporting_facts"]}
    answer = None if row["answer"] in ("yes", "no") else folded(row["answer"])
    context = [
        [title, sentences]
        for title, sentences in row["context"]
        if title not in supporting and not (answer and answer in folded(title + " ".join(sentences)))
    ]
    return row | {"context": context, "supporting_facts": [], "answer": NOT_TOLD}


def main(path, half=""):
    rows = [json.loads(line) for line in Path(path).read_text("utf-8").splitlines()]
    rows = {"first": rows[: len(rows) // 2], "second": rows[len(rows) // 2 :]}.get(half, rows)
    for row in map(unanswered, rows):
        if row["context"]:
            print(json.dumps(row))


if __name__ == "__main__":
    main(*sys.argv[1:])
