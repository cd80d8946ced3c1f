"""The processor time of commands that call no model."""

import os
import resource
import statistics
import subprocess
import sys
import tempfile

STARTS = 15
PROGRAMS = {
    "an empty Python, for scale": ["-c", "pass"],
    "--help": ["-m", "gemento_tui", "--help"],
    "run --steps 0": ["-m", "gemento_tui", "run", "What is 6 * 7?", "--steps", "0", "--model", "any"],
    "sessions": ["-m", "gemento_tui", "sessions"],
}


def processor_seconds(arguments):
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run([sys.executable, *arguments], capture_output=True, check=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(GEMENTO_HOME=home, GEMENTO_CONFIG=f"{home}/none.toml", OLLAMA_HOST="127.0.0.1:9")
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        for name, arguments in PROGRAMS.items():
            times = [processor_seconds(arguments) for _ in range(STARTS)]
            print(f"{name}: median {statistics.median(times):.2f} s, least {min(times):.2f}, of {STARTS}")
