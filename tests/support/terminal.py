"""The real `gemento` command in a 200×50 pseudo-terminal."""

import os
import pty
import select
import subprocess
import sys
import termios
import time
from contextlib import contextmanager
from pathlib import Path

import psutil

COMMAND = str(Path(sys.executable).with_name("gemento"))


class Terminal:
    def __init__(self, handle, process):
        self.handle, self.process = handle, psutil.Process(process.pid)

    def wait_for(self, text):
        seen, deadline = b"", time.perf_counter() + 60
        while text.encode() not in seen:
            if not select.select([self.handle], [], [], max(0, deadline - time.perf_counter()))[0]:
                raise TimeoutError(f"{text!r} never appeared")
            seen += os.read(self.handle, 1 << 16)

    def idle(self, seconds):
        deadline = time.perf_counter() + seconds
        while (left := deadline - time.perf_counter()) > 0:
            if select.select([self.handle], [], [], left)[0]:
                os.read(self.handle, 1 << 16)

    def press(self, key, expected):
        started = time.perf_counter()
        os.write(self.handle, key)
        self.wait_for(expected)
        return time.perf_counter() - started

    @property
    def cpu(self):
        return sum(self.process.cpu_times()[:2])


@contextmanager
def launch(*arguments):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (50, 200))
    process = subprocess.Popen([COMMAND, *arguments], stdin=theirs, stdout=theirs, stderr=theirs)
    try:
        yield Terminal(ours, process)
    finally:
        process.kill()
        process.wait()
        os.close(ours)
        os.close(theirs)
