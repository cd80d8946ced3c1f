"""Ten real clients against `gemento serve`, in front of a scripted model on loopback.

    python -m tests.benchmarks.clients FOLDER [--recipe NAME] [CLIENT...]

Each client is installed with uv into an environment of its own in FOLDER, if it is not there yet.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.benchmarks.serve import serving
from tests.support.model_server import MODEL, ModelServer, Say, prompt_of

PACKAGES = {
    "openai": ["openai"],
    "ollama": ["ollama"],
    "pydantic-ai": ["pydantic-ai-slim[openai]"],
    "langchain": ["langchain-openai", "langchain-ollama"],
    "litellm": ["litellm"],
    "instructor": ["instructor"],
    "llm": ["llm"],
    "aider": ["aider-chat"],
    "inspect": ["inspect-ai", "openai"],
    "lm-eval": ["lm-eval[api]"],
}
OFFLINE = {
    "DO_NOT_TRACK": "1",
    "LANGSMITH_TRACING": "false",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "HF_HUB_OFFLINE": "1",
    "HF_DATASETS_OFFLINE": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "PYDANTIC_AI_NO_BANNER": "1",
}
LIMA = {"name": "Lima", "people": 9}


def model(body):
    """It edits a file only if it was shown all of it, and knows the weather only from the tool."""
    text, schema = prompt_of(body), json.dumps(body.get("format"))
    offered = [tool["function"]["name"] for tool in body.get("tools", ())]
    if "Add a greeting" in text and all(f"def step_{number}(" in text for number in range(300)):
        return 'greeting.py\n```\nprint("Hello")\n```'
    if "sleet" in text:
        return "There is sleet in Lima."
    if offered:
        return Say("Let me see.", calls=[(offered[0], {"city": "Lima"} if "weather" in offered else LIMA)])
    if '"calls"' in schema:
        name = body["format"]["properties"]["calls"]["items"]["properties"]["name"]["enum"][0]
        return {"calls": [{"name": name, "arguments": LIMA}]}
    if "format" in body:
        return LIMA if "people" in schema + text else {"kind": "writing"}
    return "The capital is Lima."


def python_of(client, folder):
    if not (python := folder / client / "bin" / "python").exists():
        subprocess.run(["uv", "venv", "-q", "--python", sys.executable, folder / client], check=True)
        subprocess.run(["uv", "pip", "install", "-q", "--python", python, *PACKAGES[client]], check=True)
    return python


def passes(client, python, url, recipe):
    with tempfile.TemporaryDirectory() as home:
        command = [python, Path(__file__).with_name("programs.py").resolve(), client, url, recipe]
        environment = OFFLINE | {"HOME": home, "PATH": os.environ["PATH"], "PACKAGE": PACKAGES[client][0]}
        done = subprocess.run(command, cwd=home, env=environment, capture_output=True, text=True, input="")
    print(done.stdout[-3000:] + done.stderr[-3000:] if done.returncode else done.stdout.splitlines()[-1])
    return not done.returncode


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("clients", nargs="*", default=list(PACKAGES))
    parser.add_argument("--recipe", default="raw")
    given = parser.parse_intermixed_args()
    pythons = {client: python_of(client, given.folder.resolve()) for client in given.clients}
    scripted = ModelServer(model, models=[MODEL, "embed"], capabilities=["tools"], delay=0.02)
    with (
        tempfile.TemporaryDirectory() as data,
        scripted,
        serving(scripted.url, Path(data, "db"), []) as (url, _),
    ):
        passed = sum(passes(client, python, url, given.recipe) for client, python in pythons.items())
    print(f"{passed} of {len(pythons)} clients pass.")
    sys.exit(passed < len(pythons))
