"""Pages of exact text, with a list to choose from and a key to copy."""

from collections.abc import Iterator, Sequence

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.widgets import OptionList
from textual.widgets.option_list import Option

from gemento_tui.app.lab.modals.pages import Page
from gemento_tui.app.widgets import BaseModal, Dialog, styled
from gemento_tui.app.widgets.lines import Lines


class Inspector(BaseModal[None]):
    BINDINGS = [
        Binding("y", "copy", "copy"),
        Binding("pagedown,space", "turn(1)", priority=True),
        Binding("pageup", "turn(-1)", priority=True),
        Binding("i,p,q", "cancel"),
    ]

    def __init__(self, title: str, pages: Sequence[Page]) -> None:
        super().__init__()
        self._title, self._pages = title, pages
        self.page = pages[0]

    def compose(self) -> ComposeResult:
        several = len(self._pages) > 1
        keys = "↑↓ choose · " * several + "pgdn scroll · y copy · esc close"
        with Dialog(self._title, keys, large=True), Horizontal():
            if several:
                yield OptionList(*self._options(), compact=True)
            yield Lines()

    def on_mount(self) -> None:
        self.set_class(len(self._pages) == 1, "-single")
        self.query_one(Lines).show(self.page.lines)

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        self.page = self._pages[int(event.option_id or 0)]
        view = self.query_one(Lines)
        view.show(self.page.lines)
        view.scroll_home(animate=False)

    def action_turn(self, direction: int) -> None:
        view = self.query_one(Lines)
        view.scroll_relative(y=direction * (view.size.height - 1), animate=False)

    def action_copy(self) -> None:
        self.app.copy(self.page.text, self.page.name)

    def _options(self) -> Iterator[Option]:
        group = ""
        for number, page in enumerate(self._pages):
            if page.group != group:
                group = page.group
                yield Option(styled(group, "bold"), disabled=True)
            yield Option(styled("  " * bool(group) + page.name), id=str(number))
