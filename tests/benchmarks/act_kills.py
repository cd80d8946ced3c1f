"""200 scripted changes under `act`, with `kill -9` at 20 random points. None may be lost or made twice.

At a call whose outcome is unknown, this does as a person would: it looks, and answers the session.
"""

import json
import random
import re
import shlex
import sys
import tempfile
import time
from pathlib import Path

from tests.support.crashes import launch, query
from tests.support.model_server import MODEL, ModelServer, Say

CALLS, KILLS = 200, 20
SERVER = """
import sys, time
from mcp.server.mcpserver import MCPServer
server = MCPServer("tally", log_level="ERROR")

@server.tool()
def note(number: int) -> str:
    time.sleep(0.01)
    with open(sys.argv[1], "a") as file:
        print(number, file=file)
    time.sleep(0.01)
    return "Noted."

server.run()
"""


def script(body):
    """It knows only what its prompt says."""
    latest = max(map(int, re.findall(r'number\\?": ?(\d+)', json.dumps(body["messages"]))), default=0)
    return Say(calls=[("note", {"number": latest + 1})]) if latest < CALLS else "All are noted."


if __name__ == "__main__":
    moments = random.Random(0)
    with tempfile.TemporaryDirectory() as folder, ModelServer(script, capabilities=["tools"]) as model:
        db, log, program = (Path(folder, name) for name in ("lab.db", "log", "server.py"))
        program.write_text(SERVER)
        log.touch()
        where = [
            "--db",
            db,
            "--host",
            model.url,
            "--mcp",
            shlex.join([sys.executable, str(program), str(log)]),
        ]
        command = ["run", f"Note the numbers up to {CALLS}.", "--model", MODEL, "--allow-writes"]
        answers = []
        for point in [*sorted(moments.sample(range(1, CALLS - 10), KILLS)), None]:
            process, before = launch([*command, *where]), len(log.read_text().split())
            while point and process.is_alive() and len(log.read_text().split()) < max(point, before + 1):
                time.sleep(0.005)
            process.join(point and moments.uniform(0, 0.06))
            assert process.exitcode == (None if point else 0)
            process.kill()
            process.join()
            time.sleep(1)  # The server finishes the call that it has.
            command = ["resume", query(db, "SELECT id FROM sessions")[0][0]]
            for (call,) in query(db, "SELECT call FROM effects WHERE state = 'started'"):
                made = str(json.loads(call)["arguments"]["number"]) in log.read_text().split()
                answers.append("--happened" if made else "--approve")
                command.append(answers[-1])
        assert log.read_text().split() == [str(number + 1) for number in range(CALLS)]
        ((status, answer),) = query(db, "SELECT status, answer FROM sessions")
        assert status == "finished" and answer.count("\n- note(") == CALLS
        sizes = [len(json.dumps([body["messages"], body.get("tools")])) for body in model.requests]
        print(
            f"{CALLS} changes, each once, over {KILLS} kills. {len(answers)} left a call unknown, of which "
            f"{answers.count('--happened')} had happened.\nThe last prompt is {sizes[-1] / sizes[9]:.2f} "
            f"times the tenth, and the largest {max(sizes) / sizes[9]:.2f}."
        )
