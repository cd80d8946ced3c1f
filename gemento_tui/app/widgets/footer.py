"""The keys of a screen, in one line."""

from textual import events
from textual.binding import ActiveBinding
from textual.content import Content
from textual.style import Style
from textual.widget import Widget


class Footer(Widget):
    """Textual's mounts a widget for each key, anew at every change: half the cost of opening a screen."""

    ALLOW_SELECT = False
    DEFAULT_CSS = "Footer { dock: bottom; height: 1; background: $footer-background; text-wrap: nowrap; }"

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self.refresh())

    def on_click(self, event: events.Click) -> None:
        if key := event.style.meta.get("key"):
            self.app.simulate_key(key)

    def render(self) -> Content:
        active, shown = self.screen.active_bindings, dict[str, ActiveBinding]()
        for one in active.values():
            if one.binding.show:
                shown.setdefault(one.binding.action, one)
        keys = Content("").join(map(self._label, shown.values()))
        if not (palette := active.get(self.app.COMMAND_PALETTE_BINDING)):
            return keys
        last = self._label(palette)
        gap = self.size.width - keys.cell_length - last.cell_length
        return keys + " " * gap + last if gap > 0 else keys

    def _label(self, one: ActiveBinding) -> Content:
        key = f" {self.app.get_key_display(one.binding)} ", "bold $footer-key-foreground"
        label = Content.assemble(key, f"{one.binding.description} ")
        return label.stylize(Style.from_meta({"key": one.binding.key}) if one.enabled else "dim")
