"""What can be done on a screen, read from its bindings, for the help and the palette alike."""

from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

from rich.table import Table
from textual.app import App, ComposeResult
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.dom import DOMNode
from textual.screen import Screen
from textual.widgets import Static

from gemento_tui.app.widgets.base import BaseModal
from gemento_tui.app.widgets.boxes import Dialog
from gemento_tui.app.widgets.text import MUTED, plain, styled
from gemento_tui.wording.glossary import TERMS


@dataclass(frozen=True)
class Offer:
    node: DOMNode
    action: str
    keys: str
    name: str
    detail: str
    enabled: bool

    @property
    def group(self) -> str:
        return "Everywhere" if isinstance(self.node, App) else "This screen"


def offers(screen: Screen[Any]) -> list[Offer]:
    """Our bindings on the screen, its focused widget and the app, even where an input takes the key."""
    app = screen.app
    found: dict[str, Offer] = {}
    widgets = [node for node in (screen.focused or screen).ancestors_with_self if node not in (screen, app)]
    for node in (screen, *widgets, app):
        for binding in _own_bindings(node):
            key = app.get_key_display(binding)
            if known := found.get(name := binding.action.removeprefix("app.")):
                if key not in known.keys.split():
                    found[name] = replace(known, keys=f"{known.keys} {key}")
            elif binding.description:
                enabled = bool(node.check_action(binding.action.partition("(")[0], ()))
                found[name] = Offer(node, binding.action, key, binding.description, binding.tooltip, enabled)
    return list(found.values())


def _own_bindings(node: DOMNode) -> list[Binding]:
    ours = (kind for kind in type(node).__mro__ if not kind.__module__.startswith("textual."))
    return [binding for kind in ours for binding in Binding.make_bindings(vars(kind).get("BINDINGS", ()))]


class HelpScreen(BaseModal[None]):
    BINDINGS = [Binding("question_mark,q", "cancel", "close"), Binding("g,tab", "turn", "glossary")]

    def __init__(self, listed: list[Offer]) -> None:
        super().__init__()
        self._listed = listed

    def compose(self) -> ComposeResult:
        with Dialog("Help", "g glossary or keys · ↑↓ scroll · esc close", large=True), VerticalScroll():
            yield Static(styled("Press g for the glossary: Tattoo, settled, TSR…", MUTED))
            for group, members in groupby(self._listed, lambda offer: offer.group):
                table = Table.grid(padding=(0, 2))
                table.add_column(width=8, justify="right", style="bold")
                table.add_column(width=16)
                table.add_column()
                for offer in members:
                    cells = map(plain, (offer.keys, offer.name, offer.detail))
                    table.add_row(*cells, style="" if offer.enabled else "dim")
                yield Static(group, classes="heading")
                yield Static(table)
            for heading, terms in TERMS.items():
                table = Table.grid(padding=(0, 2))
                table.add_column(width=10, justify="right", style="bold")
                for term, meaning in terms.items():
                    table.add_row(term, meaning)
                yield Static(f"Glossary: {heading.lower()}", classes="heading glossary")
                yield Static(table)

    def action_turn(self) -> None:
        page, glossary = self.query_one(VerticalScroll), self.query(".glossary").first().virtual_region.y
        there = page.scroll_y >= min(glossary, page.max_scroll_y)
        page.scroll_to(y=0 if there else glossary, animate=False)
