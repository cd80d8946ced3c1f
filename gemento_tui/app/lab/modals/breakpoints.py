"""Choosing where a run pauses."""

from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import OptionList

from core.session.breakpoints import EVENTS, Breakpoints
from gemento_tui.app.widgets import BaseModal, Dialog, styled


class BreakpointsScreen(BaseModal[Breakpoints]):
    """Dismisses with the choice as it stands, however it is closed."""

    BINDINGS = [Binding("space", "toggle_choice"), Binding("B", "cancel")]

    def __init__(self, stages: list[str], chosen: Breakpoints) -> None:
        super().__init__()
        self._choices = [(Breakpoints(stages=frozenset([name])), f"before {name}") for name in stages]
        self._choices += [(Breakpoints(events=frozenset([key])), phrase) for key, phrase in EVENTS.items()]
        self._chosen = chosen

    def compose(self) -> ComposeResult:
        with Dialog("Pause the run", "space or enter switches · esc done"):
            yield OptionList(*(styled(self._label(n)) for n in range(len(self._choices))), compact=True)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        one, chosen = self._choices[event.option_index][0], self._chosen
        self._chosen = Breakpoints(chosen.stages ^ one.stages, chosen.events ^ one.events)
        event.option_list.replace_option_prompt_at_index(
            event.option_index, styled(self._label(event.option_index))
        )

    def action_toggle_choice(self) -> None:
        self.query_one(OptionList).action_select()

    def action_cancel(self) -> None:
        self.dismiss(self._chosen)

    def _label(self, place: int) -> str:
        # Not a SelectionList, whose boxes differ by colour alone.
        one, phrase = self._choices[place]
        on = one.stages & self._chosen.stages or one.events & self._chosen.events
        return f" {'[x]' if on else '[ ]'} {phrase}"
