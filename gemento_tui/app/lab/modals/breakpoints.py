"""Choosing where a run pauses."""

from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.widgets import OptionList

from core.session.breakpoints import EVENTS, Breakpoints
from gemento_tui.app.widgets import BaseModal, Dialog, styled


class BreakpointsScreen(BaseModal[Breakpoints]):
    """Dismisses with the choice as it stands, however it is closed."""

    BINDINGS = [Binding("space", "toggle_choice"), Binding("B", "cancel")]

    def __init__(self, stages: list[str], chosen: Breakpoints) -> None:
        super().__init__()
        self._stages, self._chosen = stages, chosen

    def compose(self) -> ComposeResult:
        with Dialog("Pause the run", "space or enter switches · esc done"):
            yield OptionList(*self._labels(), compact=True)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        place, stages, events = event.option_index, self._chosen.stages, self._chosen.events
        one, is_stage = {[*self._stages, *EVENTS][place]}, place < len(self._stages)
        self._chosen = Breakpoints(stages ^ one, events) if is_stage else Breakpoints(stages, events ^ one)
        event.option_list.replace_option_prompt_at_index(place, self._labels()[place])

    def action_toggle_choice(self) -> None:
        self.query_one(OptionList).action_select()

    def action_cancel(self) -> None:
        self.dismiss(self._chosen)

    def _labels(self) -> list[Content]:
        # Not a SelectionList, whose boxes differ by colour alone.
        choices = [(f"before {name}", name in self._chosen.stages) for name in self._stages]
        choices += [(phrase, key in self._chosen.events) for key, phrase in EVENTS.items()]
        return [styled(f" {'[x]' if on else '[ ]'} {phrase}") for phrase, on in choices]
