"""The input of a conversation."""

from collections.abc import Callable, Iterator

from core.text.strings import printable
from gemento_tui.app.widgets.text_box import TextBox


class Composer(TextBox):
    """Past its first or last row, the arrows walk through earlier prompts. Nothing typed is lost by it."""

    def __init__(self, earlier: Callable[[], Iterator[str]]) -> None:
        super().__init__(placeholder="Ask anything")
        self.add_class("pane")
        self._earlier = earlier
        self.put("")

    def put(self, text: str) -> None:
        self._recalled, self._place, self._more = [""], 0, self._earlier()
        self._show(text)

    def action_cursor_up(self, select: bool = False) -> None:
        if select or not self.navigator.is_first_wrapped_line(self.cursor_location):
            super().action_cursor_up(select)
        elif self._place + 1 < len(self._recalled):
            self._recall(1)
        elif prompt := next((one for one in self._more if one not in self._recalled), None):
            self._recalled.append(prompt)
            self._recall(1)

    def action_cursor_down(self, select: bool = False) -> None:
        if select or not self._place or not self.navigator.is_last_wrapped_line(self.cursor_location):
            super().action_cursor_down(select)
        else:
            self._recall(-1)

    def _recall(self, by: int) -> None:
        self._recalled[self._place] = self.text
        self._place += by
        self._show(self._recalled[self._place])

    def _show(self, text: str) -> None:
        if text != self.text:  # As an edit, so that undo brings back what was there.
            self.replace(printable(text), (0, 0), self.document.end, maintain_selection_offset=False)
