"""Asking for a whole number."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from core.basics.errors import InputError
from gemento_tui.app.widgets import AskScreen

if TYPE_CHECKING:
    from gemento_tui.app.widgets.shell import Shell


def ask_number(
    app: "Shell", title: str, least: int, most: int, use: Callable[[int], None], value: str = ""
) -> None:
    def read(text: str) -> int:
        digits = text.replace(",", "")
        if not (digits.isdecimal() and len(digits) < 10 and least <= int(digits) <= most):
            raise InputError(f"Give a whole number from {least:,} to {most:,}.")
        return int(digits)

    def answered(text: str | None) -> None:
        if text is not None:
            with app.reporting():
                use(read(text))

    app.push_screen(AskScreen(title, value, hint=f"From {least:,} to {most:,}.", check=read), answered)
