import pytest

from core.basics.errors import ToolError
from core.memory.tattoo import Tattoo
from core.protocols.task import Task
from core.protocols.tool import ToolContext
from tools.sandbox import python


async def run_python(code):
    return (await python.PYTHON.call({"code": code}, ToolContext(Task(prompt="Run it."), Tattoo()))).text


@pytest.mark.parametrize(
    ("code", "output"),
    [("print(2 ** 70)", "1180591620717411303424"), ("x = 6\nx * 7", "42")],
)
async def test_it_gives_what_is_printed_or_else_the_last_value(code, output):
    assert await run_python(code) == output


@pytest.mark.parametrize(
    ("code", "cause", "hint"),
    [
        ("while True: pass", "TimeoutError", "fewer steps"),
        ("x = 'a' * 10 ** 10", "MemoryError", "fewer steps"),
        ("while True: print('x' * 999)", "MemoryError", "prints less"),
        ("import socket", "ModuleNotFoundError", "Import only"),
        ("d = {1: 2}\nmax(d, key=d.get)", "max(d, key=d.get)", "lambda"),
        ("print(1 / 0)", "ZeroDivisionError", "Mend"),
        ("print(", "SyntaxError", "Mend"),
        ("1" * 30_000, "longer than", "shorter"),
    ],
    ids=range(8),
)
async def test_a_failure_names_its_cause_and_a_way_round(code, cause, hint, monkeypatch):
    monkeypatch.setattr(python, "_SECONDS", 0.3)
    with pytest.raises(ToolError) as raised:
        await run_python(code)
    assert cause in raised.value.cause and hint in raised.value.hint


async def test_it_can_neither_read_nor_write_a_file(tmp_path):
    (secret := tmp_path / "secret").write_text("kept")
    for code in (f"open({str(secret)!r}).read()", f"open({str(secret)!r}, 'w').write('x')"):
        with pytest.raises(ToolError, match="PermissionError"):
            await run_python(code)
    assert secret.read_text() == "kept"
