from pathlib import Path

from gemento_tui.app.app import LabApp
from gemento_tui.wiring.settings import load_settings
from gemento_tui.wiring.workbench import Workbench
from tests.fill.conftest import read_csv, tickets, write_csv
from tests.support.pilots import settled, shown, until


async def test_a_correction_becomes_an_example_and_the_rest_are_ranked_again(server):
    rest = [("[/b] zebra quagga", ""), ("zebra quagga okapi", ""), ("parcel depot courier", "")]
    write_csv(Path("in.csv"), ("text", "team"), *tickets(60), *rest)
    app = LabApp(Workbench(load_settings(embeddings="none")))
    async with app.run_test(size=(110, 32)) as pilot:
        await pilot.press("f")
        app.screen.query_one("#rows").value, app.screen.query_one("#into").value = "in.csv", "team"
        await pilot.press("enter")
        await until(pilot, lambda: "3 filled" in shown(app))
        await settled(pilot)
        before = read_csv(Path("in-filled.csv"))[60:]
        await pilot.press("3")
        await settled(pilot)
        await pilot.press("enter")
        await until(pilot, lambda: hasattr(app.screen, "session"))
        assert "zebra" in app.screen.session.setup.task.prompt or "parcel" in shown(app)
    after = read_csv(Path("in-filled.csv"))[60:]
    decided, other = sorted(after[:2], key=lambda row: row["team_doubt"])
    assert decided["team_doubt"] == "" and decided["team"] == other["team"] != before[0]["team"]
    assert after[2]["team"] == "delivery"
