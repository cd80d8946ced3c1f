"""Processor time of the `query` recipe on a large log, with a scripted model. Argument: the size in MB."""

import asyncio
import resource
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from core.basics.limits import MB
from tests.support.lab import scripted_lab
from tests.support.logs import events
from tools.documents import load_documents

REFUSED = "FROM t WHERE line LIKE '%Refused password%'"
LINE_BYTES = 75


async def measure(folder, size):
    path, refused, lines = folder / "gate.log", Counter(), size * MB // LINE_BYTES
    with path.open("w") as file:
        for event in events(lines):
            file.write(event.line + "\n")
            refused[event.address] += event.kind == "refused"
    started = time.process_time()
    documents = load_documents([path])
    print(
        f"{path.stat().st_size / MB:.1f} MB, {lines:,} lines: loaded in {time.process_time() - started:.1f} s"
    )
    questions = (
        ("count", [f"SELECT COUNT(*) {REFUSED}"], refused.total()),
        (
            "ranking",
            [f"SELECT ip {REFUSED} GROUP BY ip ORDER BY COUNT(*) DESC LIMIT 1", {"choice": "IP address"}],
            refused.most_common(1)[0][0],
        ),
    )
    with scripted_lab(folder / "lab.db") as lab:
        for name, script, right in questions:
            # Under another name, so that nothing is left from the question before.
            renamed = (documents[0].replace(name=name),)
            started = time.process_time()
            session = await lab.run("query", script, prompt="Refusals?", documents=renamed)
            assert session.info.answer.endswith(f"Answer: {right}"), session.info
            steps = ", ".join(f"{step.role} {step.seconds:.1f}" for step in session.steps)
            longest = max(map(len, lab.model.prompts))
            print(f"{name}: {time.process_time() - started:.1f} s ({steps}); prompt {longest:,} characters")
    print(f"peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        asyncio.run(measure(Path(temporary), int(sys.argv[1]) if sys.argv[1:] else 100))
