"""Install a wheel with pip, and the last commit by its git URL with uv. Use each away from the checkout."""

import os
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

from tests.support import terminal
from tests.support.model_server import ModelServer

CHECKOUT = Path(__file__).parents[2]
MAILS = "mail,team,sum\nI was charged twice,billing,2\nWhere is my parcel,delivery,5\nA wrong invoice,,4\n"


def run(*command, cwd=None):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def use(home, server):
    gemento = terminal.COMMAND = str(home / "bin" / "gemento")
    Path("mails.csv").write_text(MAILS)
    server.script = lambda body: "Answer: 42"
    assert "42" in run(gemento, "run", "What is 6 * 7?")
    server.script = lambda body: "billing"
    run(gemento, "fill", "mails.csv", "--into", "team", "-o", "out.csv")
    assert "invoice,billing" in Path("out.csv").read_text()
    server.script = lambda body: 'SELECT sum("sum") FROM mails'
    assert "11" in run(gemento, "run", "What is the total?", "--doc", "mails.csv", "--recipe", "query")
    with terminal.launch() as app:
        app.wait_for("example")
    size = sum(path.lstat().st_size for path in home.rglob("*")) / 1e6
    return f"{size:.0f} MB in {len([*home.rglob('*.dist-info')])} packages, and works"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, ModelServer() as server:
        os.environ.update(GEMENTO_CONFIG=f"{scratch}/none.toml", OLLAMA_HOST=server.url, TERM="xterm")
        os.environ.pop("PYTHONPATH", None)
        run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", scratch, cwd=CHECKOUT)
        commit = run("git", "rev-parse", "HEAD", cwd=CHECKOUT).strip()
        wheel, url = next(Path(scratch).glob("*.whl")), f"git+{CHECKOUT.as_uri()}@{commit}"
        for name, install in (
            ("wheel", [sys.executable, "-m", "pip", "--python", "venv", "install", wheel]),
            ("git", ["uv", "pip", "install", "--python", "venv/bin/python", url]),
        ):
            venv.create(home := Path(scratch, name, "venv"), symlinks=True)
            os.chdir(home.parent)
            os.environ["GEMENTO_HOME"] = str(home.parent / "data")
            run(*install)
            print(f"{name}: {use(home, server)}")
