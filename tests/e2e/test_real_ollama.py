"""From a bare machine to a finished run on real Ollama. The 135M model's answers are not judged."""

import asyncio
import json
import os
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from gemento_tui.runtime import Runtime, local
from gemento_tui.wiring.settings import Settings
from tests.support.model_server import unused_url

pytestmark = [
    pytest.mark.ollama,
    pytest.mark.skipif(os.environ.get("GEMENTO_E2E") != "1", reason="downloads 300 MB; set GEMENTO_E2E=1"),
]
PROMPT = "A crate holds 237 bolts. How many bolts are in 34 crates?"


def gemento(*arguments):
    command = [Path(sys.executable).with_name("gemento"), *arguments]
    done = subprocess.run(command, capture_output=True, text=True, timeout=400, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def assert_finished(*arguments):
    result = json.loads(gemento("run", PROMPT, "--json", *arguments))
    assert result["status"] == "finished"
    assert min(result["calls"], result["prompt_tokens"], result["output_tokens"]) > 0


def test_setup_then_a_run_through_each_api(monkeypatch):
    # The machine's own Ollama and its models are left alone.
    others = (folder for folder in os.get_exec_path() if not Path(folder, "ollama").exists())
    monkeypatch.setenv("PATH", os.pathsep.join(others))
    for name in ("GEMENTO_DEFAULT_HOST", "GEMENTO_LIBRARY_URL"):
        monkeypatch.setenv(name, unused_url())

    assert "Ready: smollm2:135m" in gemento("setup", "--yes", "--model", "smollm2:135m")
    assert not list(local.folder().rglob("*.safetensors"))
    assert json.loads(gemento("doctor", "--json"))["ok"]
    assert_finished("--recipe", "abc-tools", "--max-loops", "1")
    with closing(Runtime(Settings())) as runtime:
        host = asyncio.run(runtime.host())
        assert_finished("--recipe", "raw", "--host", f"{host}/v1")
    assert asyncio.run(local.version(host)) is None
