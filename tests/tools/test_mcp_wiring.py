import json
import shlex
import sys
from pathlib import Path

import psutil

from gemento_tui import Lab
from gemento_tui.app.app import LabApp
from gemento_tui.app.home.new_session import NewSessionScreen
from gemento_tui.cli.main import invoke
from gemento_tui.wiring.settings import load_settings
from gemento_tui.wiring.workbench import Workbench
from tests.support.model_server import MODEL, ModelServer, Say
from tests.support.pilots import settled, shown, until

SCRIPT = Path(__file__).parents[1] / "support/mcp_server.py"
LINE = shlex.join([sys.executable, str(SCRIPT)])
USES_STOCK = [{"tool": "stock", "arguments": {"item": "nails"}}, {"tool": "none"}, "7"]


def servers():
    return [child for child in psutil.Process().children() if SCRIPT.name in " ".join(child.cmdline())]


def test_the_config_names_a_server_from_its_own_folder(tmp_path, capsys):
    (tmp_path / SCRIPT.name).write_bytes(SCRIPT.read_bytes())
    config = f"[mcp_servers.depot]\ncommand = '{sys.executable}'\nargs = ['{SCRIPT.name}']"
    (tmp_path / "config.toml").write_text(config)
    assert invoke(["tool", "stock", '{"item": "nails"}']) == 0
    assert capsys.readouterr().out == "7 nails\n" and not servers()


def test_a_broken_server_stops_only_what_needs_it(capsys):
    assert invoke(["tool", "calculator", '{"expression": "6*7"}', "--mcp", "no-such-program"]) == 0
    assert invoke(["tool", "--mcp", "no-such-program"]) == 1
    assert "'mcp1' did not start" in capsys.readouterr().err


def test_a_recipe_cannot_name_a_server(tmp_path, capsys):
    (tmp_path / "mine.toml").write_text(f'extends = "raw"\n[mcp_servers.depot]\ncommand = "{SCRIPT.name}"')
    assert invoke(["run", "Hi", "--recipe", str(tmp_path / "mine.toml")]) == 2
    assert "mcp_servers" in capsys.readouterr().err


def test_a_batch_takes_the_flag(tmp_path, capsys):
    (tasks := tmp_path / "tasks.jsonl").write_text('{"prompt": "How many nails?", "answer": 7}')
    with ModelServer(USES_STOCK) as model:
        flags = ["--host", model.url, "--model", MODEL, "--mcp", LINE, "--tool", "stock", "--json"]
        assert invoke(["batch", str(tasks), "--recipe", "raw:native_calls=false", *flags]) == 0
    assert json.loads(capsys.readouterr().out)["conditions"][0]["mean"] == 1 and not servers()


def orders(body):
    return (
        "Ordered."
        if any(one["role"] == "tool" for one in body["messages"])
        else Say(calls=[("order", {"item": "tea"})])
    )


def in_folder(folder):
    return json.dumps({"command": sys.executable, "args": [str(SCRIPT)], "env": {"FOLDER": str(folder)}})


def test_the_flag_offers_every_tool_and_a_script_approves_a_change(tmp_path, capsys):
    with ModelServer(orders, capabilities=["tools"]) as model:
        flags = ["--host", model.url, "--model", MODEL, "--mcp", in_folder(tmp_path), "--json"]
        assert invoke(["run", "Order tea.", *flags]) == 0
        paused = json.loads(capsys.readouterr().out)
        assert (paused["status"], paused["pending"]["arguments"]) == ("paused", {"item": "tea"})
        assert len(model.requests[0]["tools"]) == 4 and not (tmp_path / "orders").exists()
        assert (
            invoke(["resume", paused["session"], "--approve", "--arguments", '{"item": "ink"}', *flags]) == 0
        )
    assert json.loads(capsys.readouterr().out)["answer"].endswith('- order(item="ink"): Ordered.')
    assert (tmp_path / "orders").read_text() == "ink\n"


SCORER = """
from gemento_tui import scorer

@scorer
def ordered(answer, expected, folder, calls):
    return float((folder / "orders").read_text().split() == expected.split() and calls[0]["changes"])
"""


def test_each_trial_has_a_server_and_a_folder_of_its_own_and_is_scored_on_it(tmp_path):
    rows = [{"prompt": f"Order {item}.", "answer": f"ink {item}"} for item in ("tea", "jam")]
    (tasks := tmp_path / "tasks.jsonl").write_text("\n".join(map(json.dumps, rows)))
    (plugin := tmp_path / "ordered.py").write_text(SCORER)
    (start := tmp_path / "start").mkdir()
    (start / "orders").write_text("ink\n")
    mcp = in_folder(f"{{scratch:{start}}}")
    with (
        ModelServer(orders, capabilities=["tools"]) as model,
        Lab(model=MODEL, host=model.url, mcp=mcp, plugins=plugin) as lab,
    ):
        (summary,) = lab.batch(tasks, "act", scorer="ordered", allow_writes=True).to_dict()["conditions"]
    assert (summary["mean"], summary["failures"]) == (0.5, {"changed the wrong thing": 1})
    assert [path.read_text() for path in tmp_path.rglob("*-scratch/*/orders")] == ["ink\ntea\n"] * 2
    assert (start / "orders").read_text() == "ink\n" and not servers()


def test_a_lab_stops_the_server_that_it_started():
    with ModelServer(USES_STOCK) as model, Lab(model=MODEL, host=model.url, mcp=LINE) as lab:
        lab.start("Hi", recipe="raw:tools=calculator")
        assert not servers()
        lab.start("Hi", recipe="raw:tools=stock")
        assert servers()
    assert not servers()


async def test_the_app_offers_its_tools_and_shows_their_calls():
    with ModelServer(USES_STOCK) as model:
        bench = Workbench(load_settings(model=MODEL, host=model.url, mcp=[LINE]))
        async with LabApp(bench).run_test(size=(120, 40)) as pilot:
            app = pilot.app
            await settled(pilot)
            await app.push_screen(NewSessionScreen())
            app.screen.query_one("#tools").parent.action_pick()
            await until(pilot, lambda: "stock" in getattr(app.screen, "shown", ()))
            await pilot.press("escape")
            session = await bench.start("How many nails?", bench.recipe("raw:tools=stock,native_calls=false"))
            await session.run()
            app.open_session(session)
            await until(pilot, lambda: "stock nails → 7 nails" in shown(app))
    assert not servers()
