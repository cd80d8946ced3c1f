"""Copying and saving an answer, one of its code blocks, or the conversation."""

from collections.abc import Callable
from pathlib import Path

from core.basics.errors import InputError
from core.basics.files import write_text
from core.session import Session
from core.text.strings import counted, printable
from gemento_tui.app.chat.exchanges import Exchange, exchanges, starts_of
from gemento_tui.app.parts.picking import Offer, pick
from gemento_tui.app.widgets.markdown import code_blocks
from gemento_tui.app.widgets.shell import Shell

_NAMES = {"the answer": "answer.md", "the conversation": "conversation.md"}


def copy(app: Shell, turn: Exchange) -> None:
    if not (pieces := _pieces(turn)):
        raise InputError("This turn has no answer yet.")
    _choose(app, "Copy", pieces, lambda name: app.copy(pieces[name], name))


def save(app: Shell, session: Session, turn: Exchange) -> None:
    def ask_where(name: str) -> None:
        def write(path: Path) -> None:
            write_text(path, printable(pieces[name]).rstrip("\n") + "\n")

        app.save_as(f"Save {name}", _NAMES.get(name, ""), write)

    whole = exchanges(session, starts_of(session))
    said = (f"## You\n\n{one.prompt}\n\n## Answer\n\n{one.state.answer or 'None.'}" for one in whole)
    pieces = _pieces(turn) | {"the conversation": "\n\n".join(said)}
    _choose(app, "Save", pieces, ask_where)


def _pieces(turn: Exchange) -> dict[str, str]:
    if (answer := turn.state.answer) is None:
        return {}
    return {"the answer": answer} | {f"code block {n}": code for n, code in enumerate(code_blocks(answer), 1)}


def _choose(app: Shell, title: str, pieces: dict[str, str], use: Callable[[str], None]) -> None:
    listed = {
        name: f"{counted(len(text.splitlines()), 'line')}: {text[:400]}" for name, text in pieces.items()
    }
    if len(listed) == 1:
        use(*listed)
    else:
        pick(app, Offer(title, listed), use)
