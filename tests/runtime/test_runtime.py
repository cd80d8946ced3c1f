import asyncio
import signal
import subprocess
import sys
import time
from contextlib import closing

import psutil
import pytest

from core.basics.errors import ServerError
from gemento_tui.runtime import Runtime, SetupNeededError, keeper, local
from gemento_tui.runtime.runtime import choose_model
from gemento_tui.wiring.settings import Settings
from tests.support.model_server import MODEL, ModelServer, unused_url

# Its "version" is its process id.
FAKE_OLLAMA = """
import os, socket
door = socket.create_server(("127.0.0.1", int(os.environ["OLLAMA_HOST"].rpartition(":")[2])))
while True:
    with door.accept()[0] as line:
        line.recv(9999)
        line.sendall(b'HTTP/1.0 200 OK\\r\\n\\r\\n{"version": %d}' % os.getpid())
"""
USER = """
import asyncio, sys
from gemento_tui.runtime import Runtime
from gemento_tui.wiring.settings import Settings
runtime = Runtime(Settings())
print(asyncio.run(runtime.host()), flush=True)
sys.stdin.read()
"""


@pytest.fixture
def program(tmp_path):
    path = tmp_path / "bin" / "ollama"
    path.write_text(f"#!{sys.executable} -S\n{FAKE_OLLAMA}")
    path.chmod(0o755)
    return path


async def pid_at(url):
    return int(await local.version(url))


async def until(condition):
    give_up = time.monotonic() + 20
    while not await condition():
        assert time.monotonic() < give_up
        await asyncio.sleep(0.05)


async def test_a_named_host_is_never_replaced(monkeypatch, program):
    with ModelServer() as running:
        monkeypatch.setenv("GEMENTO_DEFAULT_HOST", running.url)
        down = unused_url()
        with pytest.raises(ServerError, match=down):
            await Runtime(Settings(host=down)).model()
        assert not running.seen


async def test_the_running_ollama_and_its_model_are_used(monkeypatch, program):
    with ModelServer() as running:
        monkeypatch.setenv("GEMENTO_DEFAULT_HOST", running.url)
        runtime = Runtime(Settings())
        assert (await runtime.host(), await runtime.model()) == (running.url, MODEL)


async def test_no_server_or_no_model_needs_setup():
    with pytest.raises(SetupNeededError, match="gemento setup"):
        await Runtime(Settings()).host()
    with ModelServer(models=[]) as empty, pytest.raises(SetupNeededError, match="no chat model"):
        await Runtime(Settings(host=empty.url)).model()


@pytest.mark.parametrize(
    ("installed", "chosen"),
    [
        (["smollm2:135m", "smollm2:1.7b", "smollm2:360m"], "smollm2:1.7b"),
        (["llama3.2:3b", "gemma4:e4b", "gemma4:31b"], "gemma4:e4b"),
        (["llama3.3:70b", "mistral:7b"], "mistral:7b"),
        (["gpt-oss:120b-cloud"], None),
    ],
)
def test_a_small_local_model_is_chosen(installed, chosen):
    assert choose_model(installed) == chosen


async def test_a_started_server_is_shared_and_stops_with_its_last_user(program):
    first, second = Runtime(Settings()), Runtime(Settings())
    url, same = await asyncio.gather(first.host(), second.host())
    pid = await pid_at(url)
    first.close()
    assert (same, await pid_at(url)) == (url, pid)
    second.close()
    assert not psutil.pid_exists(pid)


async def test_a_killed_user_leaves_no_server(program):
    with subprocess.Popen(
        [sys.executable, "-c", USER], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as user:
        pid = await pid_at(user.stdout.readline().decode().strip())
        user.send_signal(signal.SIGKILL)

    async def stopped():
        return not psutil.pid_exists(pid)

    await until(stopped)


async def test_a_server_that_crashes_comes_back_at_the_same_address(program):
    with closing(Runtime(Settings())) as runtime:
        url = await runtime.host()
        pid = await pid_at(url)
        await asyncio.sleep(keeper.HEALTHY_SECONDS)
        psutil.Process(pid).kill()
        await until(lambda: local.version(url))
        assert await pid_at(url) != pid


async def test_a_program_that_will_not_serve_points_to_its_log(program):
    program.write_text("#!/bin/sh\necho broken\n")
    with pytest.raises(ServerError, match=r"did not start.*ollama\.log"):
        await Runtime(Settings()).host()
    assert "broken" in (local.folder() / "ollama.log").read_text()


async def test_the_server_starts_under_a_launcher_that_keeps_the_pipe_open(program, tmp_path, monkeypatch):
    """As python.exe does in a virtual environment on Windows."""
    launcher = tmp_path / "python"
    launcher.write_text(f'#!/bin/sh\n"{sys.executable}" "$@"\nexit $?\n')
    launcher.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(launcher))
    with closing(Runtime(Settings())) as runtime:
        assert psutil.pid_exists(await pid_at(await runtime.host()))
