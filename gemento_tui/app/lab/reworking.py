"""Changing what a step was made with, and making it again: a role's prompt, or a tool's arguments."""

from pathlib import Path

from core.basics.errors import InputError
from core.engine.state import Step
from core.events.tool_call import ToolCall
from core.protocols.tool import Tool
from core.recipes.schema import Recipe
from core.session.previews import Example
from core.session.tool_edits import with_result
from gemento_tui.app.lab.view import LabView
from gemento_tui.app.widgets.recipe_job import RecipeJob


def edit_prompt(screen: LabView) -> None:
    """The fork starts just before the step, so the new wording meets the same Tattoo."""
    session, (role, at) = screen.lab.session, _role_in_view(screen)

    def again(recipe: Recipe, _: Path | None) -> None:
        fork = session.fork(at if session.has_order_of(recipe) else 0, recipe=recipe)
        screen.open_fork(fork, "step")

    action = f"run step {at + 1}" + " again" * (at < len(session.steps))
    example = Example(f"step {at + 1}", session.setup, session, at)
    screen.app.go_to("recipe", RecipeJob(session.setup.recipe, action, again, example, role, saves=False))


def _role_in_view(screen: LabView) -> tuple[str | None, int]:
    """The focused pane's role, or else the latest or the next one, and the step before its turn."""
    lab, pane = screen.lab, screen.transcripts.focused_pane
    panes = lab.session.setup.recipe.panes()
    played = (step for step in reversed(lab.session.steps[: lab.at]) if step.kind == "role")
    if step := next((step for step in played if pane in (None, panes.get(step.role))), None):
        return step.role, step.number - 1
    used = lab.session.setup.recipe.used
    roles = (name for name in lab.stages if used[name].prompt is not None and pane in (None, panes[name]))
    return next(roles, None), lab.at


def edit_call(screen: LabView) -> None:
    from gemento_tui.app.lab.modals.tool_call import CallEditor  # Slow to load.

    if screen.tools.picked is None:
        raise InputError("No tool has been called up to this step.")
    (step, old), lab, base = screen.tools.picked, screen.lab, screen.lab.state

    def record(new: ToolCall | None) -> None:
        if new:
            with screen.app.reporting():
                if fork := lab.edit(with_result(base.tattoo, step, old, new), base, [new]):
                    screen.open_fork(fork)
            screen.follow()

    title = f"Edit the call of {old.name}" + f", in a fork from step {base.steps}" * lab.must_fork
    screen.app.push_screen(CallEditor(title, old, _tool(screen, step, old.name), base), record)


def _tool(screen: LabView, step: Step, name: str) -> Tool:
    from tools.sandbox.python import PYTHON

    # A user's own tool may have this name and no sandbox. It gets only what a role sent to it before.
    offered = screen.lab.session.setup.recipe.all_tools(canned=False)
    if name == PYTHON.name and not (step.kind == "role" and name in offered):
        return PYTHON
    if name not in screen.bench.registry.tools:
        raise InputError(
            f"There is no tool named '{name}' here.", "Start the lab with its --plugin or --mcp."
        )
    return screen.bench.registry.tools[name]
