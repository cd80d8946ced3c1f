import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from gemento_tui.cli.main import invoke


@pytest.fixture
def tool(capsys):
    def run(*arguments):
        code = invoke(["tool", *map(str, arguments), "--json"])
        return code, json.loads(capsys.readouterr().out)

    return run


def test_calls_and_lists_tools(tool, tmp_path):
    assert tool("calculator", '{"expression": "0.1+0.2"}') == (0, {"result": 0.3})
    (tmp_path / "a.txt").write_text("Die Brücke ist alt.", "utf-16")
    _, output = tool("bm25_search", '{"query": "brücke", "k": null}', "--doc", tmp_path / "a.txt")
    assert output["result"][0]["text"] == "Die Brücke ist alt."
    assert len(tool()[1]) == 9


@pytest.mark.parametrize(
    ("name", "arguments", "hint"),
    [
        ("calculator", '{"expression": "1/0"}', "divisor"),
        ("calculator", '{"sum": "1"}', '{"expression"'),
        ("calculator", "1 + 1", "JSON object"),
        ("calculator", "[1]", "JSON object"),
        ("calculator", r'{"expression": "\sqrt{4}"}', "backslash"),
        ("calculater", "{}", "calculator"),
    ],
)
def test_bad_input_exits_2_with_a_hint(tool, name, arguments, hint):
    code, output = tool(name, arguments)
    assert code == 2
    assert hint in output["hint"]


def test_a_failed_search_exits_1(tool, server, tmp_path):
    (tmp_path / "config.toml").write_text(f'search_url = "{server.url}"\nsearch_interval = 0')
    server.script = [503, 503]
    code, output = tool("web_search", '{"query": "Velmora"}')
    assert code == 1
    assert "offline" in output["error"]


def test_the_documented_tool_works_from_a_file_named_tools(tool, tmp_path):
    page = (Path(__file__).parents[2] / "docs/tools.md").read_text("utf-8")
    (file := tmp_path / "tools.py").write_text(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1])
    dates = '{"start": "2024-02-01", "end": "2024-03-01"}'
    assert tool("days_between", dates, "--tool-file", file, "--tool-file", file) == (0, {"result": 29})
    code, output = tool("days_between", '{"start": "May", "end": "June"}', "--tool-file", file)
    assert code == 2
    assert "'June'" in output["error"]


def test_only_public_typed_functions_are_tools(tool, tmp_path):
    (file := tmp_path / "mine.py").write_text(
        "from tomllib import loads\n"
        "def _private(a: int): ...\n"
        "def untyped(a): ...\n"
        "async def join(parts: list[str], gap: str = '-') -> dict:\n"
        "    print('noise')\n"
        "    return {'text': gap.join(parts), 'odd': float('nan')}\n"
    )
    assert [each["id"] for each in tool("--tool-file", file)[1][7:]] == ["join", "python", "sql"]
    assert tool("join", '{"parts": "a"}', "--tool-file", file)[1] == {"result": {"text": "a", "odd": "NaN"}}


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("def broken(:", "SyntaxError"),
        ("x = 1", "defines no tool"),
        ("def half(a: int, b): ...", "'b' has no type"),
        ("def many(*a: int): ...", "by name"),
        ("def calculator(a: int): ...", "Two tools"),
    ],
)
def test_a_bad_tool_file_is_explained(tool, tmp_path, source, cause):
    (tmp_path / "mine.py").write_text(source)
    code, output = tool("--tool-file", tmp_path / "mine.py")
    assert code == 2
    assert cause in output["error"]


def test_an_entry_point_adds_a_tool(tool, tmp_path, monkeypatch):
    (info := tmp_path / "shouting-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: shouting\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[gemento.tools]\nshout = shouting:shout\n")
    (tmp_path / "shouting.py").write_text("def shout(text: str) -> str:\n    return text.upper()\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert tool("shout", '{"text": "hey"}') == (0, {"result": "HEY"})


def test_building_the_tools_loads_nothing_heavy(tmp_path):
    script = (
        "import sys, pathlib, tools.registry; tools.registry.build_registry(pathlib.Path('lab.db'));"
        "print(*{'numpy', 'scipy', 'ddgs', 'pypdf', 'bs4', 'sqlglot'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path).strip() == b""
    assert not (tmp_path / "lab.db").exists()
