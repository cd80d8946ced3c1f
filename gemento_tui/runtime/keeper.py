"""A small process that runs `ollama serve` for as long as some gemento process holds a socket to it.

It is run as a script, `keeper.py PROGRAM NOTE`, and imports only the standard library.
"""

import json
import os
import select
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

_FIRST_USER_SECONDS = 5
_STOP_SECONDS = 3
# A server that dies sooner than this after starting would only die again.
HEALTHY_SECONDS = 2


class Server:
    def __init__(self, program: str) -> None:
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.url = f"http://127.0.0.1:{free.getsockname()[1]}"
        self._program = program
        self._start()

    def keep_up(self) -> bool:
        """Start the server again, on the same port, if it has crashed. False when it will not run."""
        if self._process.poll() is None:
            return True
        if time.monotonic() - self._started < HEALTHY_SECONDS:
            return False
        self.stop()
        self._start()
        return True

    def stop(self) -> None:
        if sys.platform == "win32" and self._process.poll() is None:
            # Ending a process there leaves its children, the model runners.
            with suppress(OSError):
                subprocess.run(["taskkill", "/F", "/T", "/PID", str(self._process.pid)], stdout=sys.stderr)
        self._process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_STOP_SECONDS)
        if sys.platform != "win32":
            # The group holds the model runners, which outlive a server that was killed.
            with suppress(OSError):
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.kill()
        self._process.wait()

    def _start(self) -> None:
        self._started = time.monotonic()
        self._process = subprocess.Popen(
            [self._program, "serve"],
            env=os.environ | {"OLLAMA_HOST": self.url},
            stdout=sys.stderr,
            start_new_session=True,
        )


def serve(server: Server, door: socket.socket, users: list[socket.socket]) -> None:
    """Return when the last user leaves. Its socket stays open, so that it can wait for the server to stop."""
    first_user_due = time.monotonic() + _FIRST_USER_SECONDS
    while server.keep_up() and (users or time.monotonic() < first_user_due):
        for ready in select.select([door, *users], [], [], 0.5)[0]:
            if ready is door:
                users.append(door.accept()[0])
                with suppress(OSError):
                    users[-1].sendall(server.url.encode())
            elif len(users) == 1:
                return
            else:
                users.remove(ready)
                ready.close()


def main(program: str, note: Path) -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    users: list[socket.socket] = []
    door = socket.create_server(("127.0.0.1", 0))
    server = Server(program)
    try:
        note.write_text(json.dumps({"keeper": door.getsockname()[1], "url": server.url}))
        os.write(sys.stdout.fileno(), b"ready\n")
        serve(server, door, users)
    finally:
        # The note goes first: once the door is shut, a newcomer may write its own.
        with suppress(OSError):
            note.unlink()
        door.close()
        server.stop()


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
