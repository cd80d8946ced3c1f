import asyncio
import hashlib
import json
import threading

import pytest

from core.basics.errors import InputError
from gemento_tui.cli.main import invoke
from gemento_tui.runtime import Runtime, local, plan, weights
from gemento_tui.runtime.plan import plan_setup
from gemento_tui.runtime.progress import SetupError, SetupProgress
from gemento_tui.runtime.setup import run_setup
from gemento_tui.wiring.settings import Settings
from tests.support.model_server import ModelServer, Raw, Status

SUCCESS = {"status": "success"}
BLOB = f"sha256:{hashlib.sha256(b'weights').hexdigest()}"


def lines(*updates):
    return Raw("".join(json.dumps(update) + "\n" for update in updates).encode())


@pytest.fixture
def library(monkeypatch):
    manifest = {"layers": [{"size": 2_000_000_000}, {"size": 500_000_000}]}
    routes = {f"/v2/library/{name}": manifest for name in ("tiny/manifests/1b", "smollm2/manifests/135m")}
    routes["/v2/library/typo/manifests/latest"] = Status(404, "MANIFEST_UNKNOWN")
    with ModelServer(routes=routes) as server:
        monkeypatch.setenv("GEMENTO_LIBRARY_URL", server.url)
        yield server


@pytest.fixture
def hub(monkeypatch):
    def fetch(model, folder, advance):
        (folder / "model.safetensors").write_bytes(b"weights")
        return [folder / "model.safetensors"]

    monkeypatch.setattr(weights, "_fetch", fetch)


async def test_a_bare_machine_is_offered_ollama_and_the_default_model(library, monkeypatch):
    monkeypatch.setattr(plan, "default_model", lambda: "tiny:1b")
    monkeypatch.setenv("GEMENTO_API_KEY", "sk-hunter2")
    text = (await plan_setup(Runtime(Settings()))).describe()
    assert "conda-forge" in text and "tiny:1b (2.5 GB)" in text and "If that fails" in text
    assert "Authorization" not in library.seen[0][1]
    assert not local.folder().exists()


async def test_without_the_library_the_plan_is_an_import():
    planned = await plan_setup(Runtime(Settings()))
    assert (planned.pull, planned.import_.name) == (None, "smollm2:1.7b")
    assert "3.4 GB" in planned.describe()


async def test_a_name_that_cannot_be_had_is_refused(library):
    with pytest.raises(InputError, match="no model 'typo'"):
        await plan_setup(Runtime(Settings(model="typo")))
    with pytest.raises(InputError, match="Did you mean 'scripted:1b'"):
        await plan_setup(Runtime(Settings(host=f"{library.url}/v1", model="scripted:2b")))


async def test_a_pull_shows_progress(library):
    pulled = lines({"status": "pulling", "digest": "a", "total": 10, "completed": 5}, SUCCESS)
    with ModelServer(routes={"/api/pull": pulled}) as server:
        runtime, told = Runtime(Settings(host=server.url, model="tiny:1b")), []
        await run_setup(runtime, await plan_setup(runtime), told.append)
    assert told[-1] == SetupProgress("Pulling tiny:1b", 5, 10)


@pytest.mark.parametrize("answer", [lines({"status": "pulling"}), lines({"error": "no space"}), Status(500)])
async def test_a_pull_that_does_not_end_well_is_an_error(library, answer):
    with ModelServer(routes={"/api/pull": answer}) as server:
        runtime = Runtime(Settings(host=server.url, model="tiny:1b"))
        with pytest.raises(SetupError, match="Could not pull tiny:1b"):
            await run_setup(runtime, await plan_setup(runtime), lambda _: None)


async def test_a_failed_pull_falls_back_to_the_import_and_tidies_up(library, hub):
    created = []
    routes = {
        "/api/pull": Status(500),
        f"/api/blobs/{BLOB}": {},
        "/api/create": lambda body: created.append(body) or lines(SUCCESS),
    }
    with ModelServer(routes=routes) as server:
        runtime = Runtime(Settings(host=server.url, model="smollm2:135m"))
        await run_setup(runtime, await plan_setup(runtime), lambda _: None)
    assert (created[0]["files"], created[0]["quantize"]) == ({"model.safetensors": BLOB}, "q8_0")
    assert not list(local.folder().rglob("*.safetensors"))


async def test_cancelling_stops_the_download(tmp_path, monkeypatch):
    stopped, started = threading.Event(), asyncio.Event()

    def endless(model, folder, advance):
        try:
            while not stopped.wait(0.01):
                advance(1)
        finally:
            stopped.set()

    monkeypatch.setattr(weights, "_fetch", endless)
    model = plan.IMPORTS["smollm2:135m"]
    task = asyncio.create_task(weights.download(model, tmp_path, lambda told: told.done and started.set()))
    await started.wait()
    task.cancel()
    assert await asyncio.to_thread(stopped.wait, 5)


def test_without_a_terminal_setup_asks_for_yes(capsys):
    assert invoke(["setup"]) == 2
    assert "--yes" in capsys.readouterr().err
    assert not local.folder().exists()


def test_saying_no_downloads_nothing(capsys, monkeypatch):
    monkeypatch.setattr("sys.stdin.isatty", lambda: True)
    monkeypatch.setattr("click.confirm", lambda *_, **__: False)
    assert invoke(["setup"]) == 1
    assert not local.folder().exists()


def test_setup_has_nothing_to_ask_when_ready(capsys):
    with ModelServer() as server:
        assert invoke(["setup", "--host", server.url]) == 0
    assert "Ready: scripted:1b" in capsys.readouterr().out
