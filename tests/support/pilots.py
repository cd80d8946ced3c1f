"""Waiting for the app, and reading what it shows."""

import asyncio


async def until(pilot, condition, seconds=20):
    async with asyncio.timeout(seconds):
        while not condition():
            await asyncio.sleep(0.02)
    await pilot.pause()


async def settled(pilot):
    """Wait until every worker has ended and its result is drawn."""
    await pilot.pause()
    await until(pilot, lambda: all(worker.is_finished for worker in pilot.app.workers))


def fill_in(app, text):
    """Put a text into the dialog that asks for one."""
    field = app.screen.query("Input, TextArea").first()
    setattr(field, "value" if hasattr(field, "value") else "text", text)


def shown(app):
    """The text on the screen, with runs of spaces as one."""
    rows = app.screen._compositor.render_strips()
    return "\n".join(" ".join(row.text.split()) for row in rows)


async def finished(bench, work="What is 6 * 7?", recipe="abc"):
    session = await bench.start(work, bench.recipe(recipe))
    await session.run()
    return session
