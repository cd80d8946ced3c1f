"""Whether two pieces of mathematics are equal, by math-verify in a process of its own.

Its own time limit needs the main thread, and no thread can stop 9^{9^{9^9}}. A process can be ended.
"""

import atexit
import json
import re
import subprocess
import sys
import threading
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from core.basics import limits
from core.basics.errors import InputError

SECONDS = 5.0


class _Worker:
    def __init__(self) -> None:
        self._process: subprocess.Popen[str] | None = None
        self._lock = threading.Lock()
        atexit.register(self.stop)

    def ask(self, line: str) -> str:
        """Its reply, or nothing if it ran out of time or memory."""
        with self._lock:
            reply = ""
            try:
                process = self._process if self._process and self._process.poll() is None else self._start()
                assert process.stdin and process.stdout
                with suppress(OSError):
                    process.stdin.write(line + "\n")
                    process.stdin.flush()
                    reply = process.stdout.readline()
            finally:
                # Also after Ctrl-C, or the next question would get this one's reply.
                if not reply:
                    self.stop()
            return reply

    def stop(self) -> None:
        process, self._process = self._process, None
        if process:
            process.kill()
            with suppress(OSError, ValueError):
                process.communicate()

    def _start(self) -> subprocess.Popen[str]:
        self.stop()
        # -P keeps the script's folder, with its own numbers and rules, off the import path.
        command = [sys.executable, "-P", str(Path(__file__).with_name("math_worker.py")), str(SECONDS)]
        self._process = process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
            start_new_session=True,
        )
        if not (process.stdout and process.stdout.readline()):
            raise InputError("math-verify did not start.", "Install the lab again to restore it.")
        return process


_worker = _Worker()


@lru_cache(maxsize=4096)
def equivalent(gold: str, given: str) -> bool | None:
    """Both are LaTeX. None where one cannot be read, or comparing them takes too long."""
    if gold.split() == given.split():
        return True
    if max(len(gold), len(given)) > limits.EXPRESSION_CHARS:
        return None
    # math-verify drops the base of a numeral, and so takes 52_8 for 52_9.
    bases = [re.findall(r"\d_\{?(\d+)", side) for side in (gold, given)]
    if all(bases) and bases[0] != bases[1]:
        return False
    equal: bool | None = json.loads(_worker.ask(json.dumps([gold, given])) or "null")
    return equal
