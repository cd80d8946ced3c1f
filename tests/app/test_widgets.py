"""What stands in for Textual's own footer and compositor."""

from itertools import pairwise

from textual._compositor import Compositor
from textual.geometry import Region

from gemento_tui.app.sessions.screen import SessionsScreen
from tests.support.pilots import finished, shown


async def test_a_click_on_the_footer_presses_its_key(app):
    async with app.run_test() as pilot:
        await pilot.pause()
        footer = app.screen.query_one("Footer")
        await pilot.click(footer, offset=(footer.render().plain.index("sessions"), 0))
        await pilot.pause()
        assert isinstance(app.screen, SessionsScreen) and "/ search" in shown(app)


async def test_a_part_of_a_frame_is_painted_as_textual_would(app, bench):
    session = await finished(bench)
    async with app.run_test(size=(120, 30)) as pilot:
        app.open_session(session)
        await pilot.pause()
        painter = app.screen._compositor
        for crop in (Region(0, 0, 120, 30), Region(39, 3, 30, 9), Region(119, 20, 1, 10)):
            ours = painter._render_chops(crop, lambda y: y % 3)
            theirs = Compositor._render_chops(painter, crop, lambda y: y % 3)
            for y in (y for y in crop.line_range if y % 3):
                starts = [x for x, end in pairwise(painter.cuts[y]) if x < crop.right and end > crop.x]
                assert starts and [ours[y][x].text for x in starts] == [theirs[y][x].text for x in starts]
