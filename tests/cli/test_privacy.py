import os
import subprocess
import sys

import pytest

from tests.support.http_scripts import settling
from tests.support.model_server import ModelServer


@pytest.mark.parametrize("variable", ["GEMENTO_API_KEY", "OPENAI_API_KEY"])
def test_a_recipes_host_gets_only_a_key_that_is_bound_to_it(gemento, monkeypatch, variable):
    def keys():
        with_judge = f"abc:judge.host={theirs.url}/v1,critic.host={ours.url}/v1"
        assert gemento("run", "What is left?", "--recipe", with_judge, "--host", f"{ours.url}/v1").code == 0
        sent = [{headers.get("Authorization") for _, headers, _ in one.seen} for one in (ours, theirs)]
        ours.seen.clear(), theirs.seen.clear()
        return sent

    monkeypatch.setenv(variable, "sk-hunter2")
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    with ModelServer(settling) as ours, ModelServer(settling) as theirs:
        assert keys() == [{"Bearer sk-hunter2"}, {None}]
        owner = "OPENAI_BASE_URL" if variable == "OPENAI_API_KEY" else "GEMENTO_API_KEY_HOST"
        monkeypatch.setenv(owner, f"{theirs.url}/v1")
        assert keys() == [{None}, {"Bearer sk-hunter2"}]


def test_redirected_output_is_utf_8_whatever_the_code_page(tmp_path):
    (recipe := tmp_path / "mine.toml").write_text('extends = "raw"\nsystem = "Größe → 東京"', "utf-8")
    line = [sys.executable, "-m", "gemento_tui", "recipes", recipe]
    printed = subprocess.check_output(line, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert "Größe → 東京" in printed.decode("utf-8")
