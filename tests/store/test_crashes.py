import random
import sys

import pytest

from tests.support.http_scripts import restless
from tests.support.model_server import MODEL, ModelServer

if sys.platform == "win32":
    pytest.skip("needs fork and kill", allow_module_level=True)

from tests.support.crashes import finish, kill_repeatedly, launch, query


@pytest.mark.parametrize("kind", ["run", "batch"])
def test_killed_work_resumes_to_the_unbroken_history(tmp_path, kind):
    with ModelServer(restless) as server:
        unbroken = finish(kind, tmp_path / "unbroken.db", server.url)
        assert kill_repeatedly(kind, tmp_path / "killed.db", server.url, random.Random(1), most=4)
        assert finish(kind, tmp_path / "killed.db", server.url) == unbroken


async def test_the_app_and_two_batches_share_one_new_file(tmp_path):
    from gemento_tui.app.app import LabApp
    from gemento_tui.wiring.settings import Settings
    from gemento_tui.wiring.workbench import Workbench

    db = tmp_path / "shared.db"
    with ModelServer(restless) as server:
        batch = [
            "batch",
            "quick",
            "--recipe",
            "abc:loops=3",
            "--model",
            MODEL,
            "--db",
            db,
            "--host",
            server.url,
        ]
        batches = [launch(batch), launch(batch)]
        bench = Workbench(Settings(db=db, host=server.url, model=MODEL))
        session = await bench.start("What is 2 + 2?", bench.recipe("abc"))
        async with LabApp(bench).run_test() as pilot:
            pilot.app.open_session(session, start="run")
            for _ in range(1200):
                if session.next is None and not any(process.is_alive() for process in batches):
                    break
                await pilot.pause(0.1)
    assert [process.exitcode for process in batches] == [0, 0]
    assert query(db, "SELECT status, count(*) FROM sessions GROUP BY 1") == [("finished", 21)]
