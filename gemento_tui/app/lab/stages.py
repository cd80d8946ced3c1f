"""The stages of the turn in view."""

from dataclasses import replace
from itertools import takewhile

from core.basics.errors import PluginError
from core.engine.nesting import possible_stages
from core.session import Session
from gemento_tui.app.parts.controller import Controller


def stages_ahead(session: Session, at: int) -> list[str]:
    """Those that may still run after a step."""
    state = session.state_at(at)
    recipe, turn = state.setup.recipe, session.turn_after(state)
    try:
        ahead = possible_stages(replace(state, setup=state.setup.as_asked()), session.resources.registry)
    except PluginError:
        ahead = list(recipe.used)
    while turn and turn.parent:
        turn = turn.parent
    if turn and turn.position.section == "before":
        return ahead
    return [name for name in ahead if name.partition(".")[0] not in recipe.before or name in recipe.loop]


class TurnStages:
    def __init__(self, lab: Controller) -> None:
        self._lab, self.start, self._ahead_of = lab, 0, -1
        self._ahead: list[str] = []
        self._known: object = None
        self._panes: dict[str, str] = {}

    def panes(self) -> dict[str, str]:
        """The pane of each stage that ran, that is next, or that a recipe without a flow can still reach."""
        lab, steps, recipe = self._lab, self._lab.session.steps, self._lab.state.setup.recipe
        if (known := (lab.state.turn_number, len(steps))) == self._known:
            return self._panes
        self.start = next((n for n in range(lab.at, 0, -1) if steps[n - 1].kind == "follow-up"), 0)
        ran = [step.role for step in takewhile(lambda step: step.kind != "follow-up", steps[self.start :])]
        end = self.start + len(ran)
        if self._ahead_of != self.start:
            self._ahead_of, self._ahead = self.start, [] if recipe.flow else stages_ahead(lab.session, end)
        turn = lab.session.next if end == len(steps) else None
        panes, shown = recipe.panes(), {*ran, *self._ahead, turn and turn.name}
        shown &= {*panes}
        # A flow's panes come as their stages do, so that none moves.
        order = dict.fromkeys((*ran, *panes)) if recipe.flow else panes
        self._known, self._panes = known, {name: panes[name] for name in order if name in shown}
        return self._panes
