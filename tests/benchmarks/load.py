"""512 one-call trials at 128 jobs, on a loopback server that replies in 2 s. The ideal is 8 s.

    python -m tests.benchmarks.load [--inspect PROGRAM]

PROGRAM is the `inspect` command of an environment with inspect-ai and openai, which then does the same work.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.support.model_server import MODEL, ModelServer, Say

TRIALS, JOBS, REPLY_SECONDS = 512, 128, 2
ANSWER = "The answer is 42."
INSPECT_TASK = """
from inspect_ai import Task, task
from inspect_ai.dataset import FieldSpec, json_dataset
from inspect_ai.scorer import match

@task
def sums():
    rows = json_dataset("sums.jsonl", FieldSpec(input="prompt", target="answer"))
    return Task(rows, scorer=match(numeric=True))
"""


def measure(name, command, folder, server, **environment):
    """Runs a command from start to exit, prints its costs and returns its output."""
    asked, load = len(server.requests), os.getloadavg()[0]
    environment = os.environ | {"GEMENTO_HOME": str(folder), "PYTHONPATH": str(Path.cwd())} | environment
    began = time.perf_counter()
    with subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.PIPE) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(
        f"{name}: {time.perf_counter() - began:.1f} s, {usage.ru_utime + usage.ru_stime:.1f} s of CPU,"
        f" {megabytes:.0f} MB, {len(server.requests) - asked} calls, exit {os.waitstatus_to_exitcode(status)}"
        f" (load average before: {load:.1f})"
    )
    return output


def ours(folder, server, api):
    command = [
        sys.executable,
        "-m",
        "gemento_tui",
        "batch",
        "sums.jsonl",
        "--recipe",
        "raw",
        "--quiet",
        "--json",
    ]
    command += ["--jobs", str(JOBS), "--host", server.url + api, "--model", MODEL]
    [result] = json.loads(measure(api or "Ollama's API", command, folder, server))["conditions"]
    print("  {trials} trials, {errors} errors, mean {mean}, {seconds:.1f} s a trial".format(**result))


def peer(folder, server, program):
    def whole_reply(body):
        """Inspect asks for no stream."""
        server.requests.append(body)
        time.sleep(REPLY_SECONDS)
        choice = {"index": 0, "message": {"role": "assistant", "content": ANSWER}, "finish_reason": "stop"}
        usage = {"prompt_tokens": 8, "completion_tokens": 4, "total_tokens": 12}
        facts = {"id": "1", "object": "chat.completion", "created": 0, "model": MODEL}
        return Say(ANSWER) if body.get("stream") else facts | {"choices": [choice], "usage": usage}

    server.routes["/v1/chat/completions"] = whole_reply
    (folder / "sums.py").write_text(INSPECT_TASK)
    command = [program, "eval", "sums.py", "--model", f"openai-api/loopback/{MODEL}", "--display", "none"]
    command += ["--max-connections", str(JOBS)]
    keys = {"LOOPBACK_BASE_URL": f"{server.url}/v1", "LOOPBACK_API_KEY": "none", "NO_PROXY": "127.0.0.1"}
    measure("Inspect, /v1", command, folder, server, PYTHONPATH="", **keys)
    [log] = (folder / "logs").iterdir()
    header = subprocess.run([program, "log", "dump", "--header-only", log], capture_output=True, check=True)
    results = json.loads(header.stdout)["results"]
    mean = results["scores"][0]["metrics"]["accuracy"]["value"]
    print(f"  {results['completed_samples']} trials, mean {mean}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--inspect", type=os.path.abspath, metavar="PROGRAM")
    program = parser.parse_args().inspect
    with tempfile.TemporaryDirectory() as name, ModelServer([Say(ANSWER, wait=REPLY_SECONDS)]) as running:
        rows = ({"prompt": f"What is {n} plus {42 - n}?", "answer": "42"} for n in range(TRIALS))
        Path(name, "sums.jsonl").write_text("\n".join(map(json.dumps, rows)))
        for path in ("", "/v1"):
            ours(Path(name), running, path)
        if program:
            peer(Path(name), running, program)
