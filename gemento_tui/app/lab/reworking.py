"""Changing what a step was made with, and making it again: a role's prompt, or a tool's arguments."""

from pathlib import Path
from typing import Any

from core.basics.errors import InputError
from core.protocols.tool import call_tool
from core.recipes.schema import Recipe
from core.session.previews import Specimen
from core.session.tool_edits import arguments_text, with_result
from gemento_tui.app.lab.stages import stages_ahead
from gemento_tui.app.lab.view import LabView
from gemento_tui.app.widgets.recipe_job import RecipeJob


def edit_prompt(screen: LabView) -> None:
    """The fork starts just before the step, so the new wording meets the same Tattoo."""
    session, (role, at) = screen.lab.session, _role_in_view(screen)

    def again(recipe: Recipe, _: Path | None) -> None:
        fork = session.fork(at if session.has_order_of(recipe, at) else 0, recipe=recipe)
        screen.open_fork(fork, "step")

    action = f"run step {at + 1}" + " again" * (at < len(session.steps))
    example = Specimen(f"step {at + 1}", session.setup_at(at), session, at)
    screen.app.go_to("recipe", RecipeJob(example.setup.recipe, action, again, example, role, saves=False))


def _role_in_view(screen: LabView) -> tuple[str | None, int]:
    """The focused pane's role, or else the latest or the next one, and the step before its turn."""
    lab, pane = screen.lab, screen.transcripts.focused_pane
    panes = lab.state.setup.recipe.panes()
    played = (step for step in reversed(lab.session.steps[: lab.at]) if step.role in panes and step.calls)
    if step := next((step for step in played if pane in (None, panes.get(step.role))), None):
        return step.role, step.number - 1
    used = lab.state.setup.recipe.used
    ahead = stages_ahead(lab.session, lab.at)
    roles = (name for name in ahead if used[name].prompt is not None and pane in (None, panes[name]))
    return next(roles, None), lab.at


def edit_call(screen: LabView) -> None:
    from gemento_tui.app.parts.call_editor import CallEditor  # Slow to load.
    from tools.sandbox.python import PYTHON

    if screen.tools.picked is None:
        raise InputError("No tool has been called up to this step.")
    (step, old), lab, base = screen.tools.picked, screen.lab, screen.lab.state
    # A user's own tool may have this name and no sandbox. It gets only what a role sent to it before.
    offered = step.kind == "role" and old.name in base.setup.recipe.all_tools(canned=False)
    sandboxed = old.name == PYTHON.name and not offered
    if not sandboxed and old.name not in screen.bench.registry.tools:
        raise InputError(
            f"There is no tool named '{old.name}' here.", "Start the lab with its --plugin or --mcp."
        )

    async def make(arguments: dict[str, Any]) -> None:
        if sandboxed:
            new = await call_tool({old.name: PYTHON}, old.name, arguments, base.setup.task, base.tattoo)
        else:
            new = await lab.session.call(old.name, arguments)
        if new.error:
            raise InputError(new.error, new.hint)
        state = _rewritten(base.tattoo.state, arguments_text(old), arguments_text(new))
        tattoo = base.tattoo.replace(state=state)
        # A technique that keeps the program goes on from the new one. Other roles are told the result.
        tattoo = with_result(tattoo, step, old, new) if state == base.tattoo.state else tattoo
        if fork := lab.edit(tattoo, base, [new]):
            screen.open_fork(fork)

    title = f"Edit the call of {old.name}" + f", in a fork from step {base.steps}" * lab.must_fork
    screen.app.push_screen(CallEditor(title, old, make), lambda _: screen.follow())


def _rewritten(data: Any, old: str, new: str) -> Any:
    """Techniques' state with another program or query. The record of a past call stays as it was."""
    if isinstance(data, list):
        return [_rewritten(item, old, new) for item in data]
    if not isinstance(data, dict) or "arguments" in data:
        return data
    return {
        key: new if key in ("code", "sql") and value == old else _rewritten(value, old, new)
        for key, value in data.items()
    }
