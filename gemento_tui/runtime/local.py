"""An Ollama that we start, shared by every gemento process on this data folder.

A keeper process owns the server. Each user holds a socket to the keeper, which the system closes however
the user dies, and the keeper stops the server when the last one closes.
"""

import asyncio
import json
import os
import select
import shutil
import socket
import subprocess
import sys
import threading
import time
from contextlib import aclosing, suppress
from dataclasses import dataclass
from pathlib import Path

from core.basics.errors import GementoError, ServerError
from core.model.hosts import OLLAMA_PORT
from gemento_tui.wiring.settings import data_folder

START_SECONDS = 60.0
_PROBE_SECONDS = 3.0
# Windows has no sessions. There, a hidden console keeps Ctrl-C and a closed window from the keeper.
_OWN_CONSOLE: int = getattr(subprocess, "CREATE_NO_WINDOW", 0)


def default_host() -> str:
    """Where to look for an Ollama that is already running. Tests point it elsewhere."""
    return os.environ.get("GEMENTO_DEFAULT_HOST") or f"http://127.0.0.1:{OLLAMA_PORT}"


def folder() -> Path:
    return data_folder().absolute() / "runtime"


def private_prefix() -> Path:
    return folder() / "ollama"


def install_marker() -> Path:
    """Written last, so that half an installation is never taken for a whole one."""
    return private_prefix() / "complete"


def find_program() -> Path | None:
    """The Ollama on PATH, or else our private one."""
    found = shutil.which("ollama")
    if not found and install_marker().exists():
        places = (private_prefix() / "bin", private_prefix() / "Library" / "bin")
        found = shutil.which("ollama", path=os.pathsep.join(map(str, places)))
    return Path(found).absolute() if found else None


async def version(url: str) -> str | None:
    """The version of the Ollama at this address, or None if none answers there."""
    from core.model.transport import Transport

    async with aclosing(Transport(url)) as transport:
        with suppress(GementoError, TimeoutError):
            async with asyncio.timeout(_PROBE_SECONDS):
                answer = await transport.ask(f"{url}/api/version")
                return str(answer["version"]) if "version" in answer else None
    return None


@dataclass(frozen=True)
class Lease:
    url: str
    line: socket.socket

    def release(self) -> None:
        """The keeper hangs up at once if others remain, and otherwise when the server has stopped."""
        with self.line, suppress(OSError):
            self.line.shutdown(socket.SHUT_WR)
            self.line.recv(1)


async def lease(program: Path) -> Lease:
    """Join the server that another gemento process started, or start one, and wait until it answers."""
    from filelock import AsyncFileLock

    log = folder() / "ollama.log"
    try:
        folder().mkdir(parents=True, exist_ok=True)
        async with AsyncFileLock(folder() / "start.lock", run_in_executor=False):
            held = await asyncio.to_thread(lambda: _join() or _start(program, log))
    except OSError as error:
        raise ServerError(
            f"Cannot start {program}: {error.strerror or error}.", f"Check that {folder()} is writable."
        ) from error
    failure = ServerError(f"{program} did not start.", f"See {log}, or start it yourself: `ollama serve`.")
    if held is None:
        raise failure
    try:
        give_up = time.monotonic() + START_SECONDS
        while await version(held.url) is None:
            if time.monotonic() > give_up or _hung_up(held.line):
                raise failure
            await asyncio.sleep(0.05)
    except BaseException:
        held.release()
        raise
    return held


def _hung_up(line: socket.socket) -> bool:
    return bool(select.select([line], [], [], 0)[0])


def _join() -> Lease | None:
    try:
        note = json.loads((folder() / "server.json").read_bytes())
        line = socket.create_connection(("127.0.0.1", note["keeper"]), timeout=10)
    except (OSError, ValueError, KeyError):
        return None
    # After a power cut the note is stale, and its port may be anyone's.
    with suppress(OSError):
        if line.recv(200) == note["url"].encode():
            return Lease(note["url"], line)
    line.close()
    return None


def _start(program: Path, log: Path) -> Lease | None:
    environment = dict(os.environ)
    if program.is_relative_to(private_prefix()):
        environment |= {"OLLAMA_MODELS": str(folder() / "models"), "OLLAMA_NO_CLOUD": "1"}
    keeper = Path(__file__).with_name("keeper.py")
    with log.open("wb") as errors:
        # In its own session, a Ctrl-C in this terminal cannot take the server from other users.
        process = subprocess.Popen(
            [sys.executable, "-I", "-S", keeper, program, folder() / "server.json"],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=errors,
            env=environment,
            cwd=folder(),
            start_new_session=True,
            creationflags=_OWN_CONSOLE,
        )
    assert process.stdout
    with process.stdout:
        # A line, not the end: on Windows a virtual environment's launcher keeps the pipe open.
        process.stdout.readline()
    threading.Thread(target=process.wait, daemon=True).start()
    return _join()
