"""The real command in a pseudo-terminal: however it is ended, it leaves, and leaves things usable."""

import os
import signal

import pytest

from tests.support.model_server import Say

termios = pytest.importorskip("termios")

from tests.support.terminal import launch  # noqa: E402


@pytest.mark.parametrize("ending", ["kill", "hang up"])
async def test_the_app_leaves_in_mid_call(bench, server, ending):
    server.script, server.delay = [Say("streaming " * 9 + "on and on ", end="endless")], 0.02
    session = await bench.start("What is 6 * 7?", bench.recipe("abc"))
    with launch("open", session.id, "--host", server.url, "--db", str(bench.settings.db)) as terminal:
        terminal.wait_for("Up next")
        terminal.press(b"n", "streaming")
        if ending == "kill":
            terminal.process.send_signal(signal.SIGTERM)
            terminal.wait_for("\x1b[?1049l")  # The ordinary screen is back.
            assert terminal.process.wait(30) == 130
            assert termios.tcgetattr(terminal.handle)[3] & termios.ECHO
        else:
            with open(os.devnull) as nothing:  # noqa: PTH123
                os.dup2(nothing.fileno(), terminal.handle)  # Closes our end, as a closed window does.
            terminal.process.send_signal(signal.SIGHUP)
            terminal.process.wait(30)
    assert server.hung_up.wait(10)
    assert bench.open(session.id).info.status == "paused"


def test_a_bad_database_is_told_after_the_app_has_left(tmp_path):
    (path := tmp_path / "lab.db").write_text("These are not the pages of a database.")
    with launch("--db", str(path)) as terminal:
        terminal.wait_for("Error: ")
        assert terminal.process.wait(30) not in (0, None)
        assert termios.tcgetattr(terminal.handle)[3] & termios.ECHO
