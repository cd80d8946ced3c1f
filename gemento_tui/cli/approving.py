"""Asking at a terminal about a call that waits."""

import os
import sys

import click

from core.basics import limits
from core.basics.errors import InputError
from core.basics.threads import in_background
from core.session import Session
from core.session.tool_edits import json_arguments
from gemento_tui.cli.output import tell
from gemento_tui.wording.session_text import pending_text


async def ask_approval(session: Session) -> bool:
    """True if the run can go on."""
    pending = session.pending
    if not pending or not (sys.stdin.isatty() and sys.stderr.isatty()):
        return False
    tell(f"\n{pending_text(pending)}")
    choices = "y: yes, n: no, e: edit, " + ("h: it happened" if pending.unknown else "a: yes to all")
    while True:
        try:
            match (await _read_line(f"Make it? [{choices}, q: later] ")).lower():
                case "y" | "yes":
                    session.approve()
                case "n" | "no":
                    session.refuse(await _read_line("Why not, or what instead? "))
                case "e":
                    session.approve(json_arguments(await _read_line("The arguments, as JSON: ")))
                case "a" if not pending.unknown:
                    session.approve()
                    session.adjust(writes=True)
                case "h":
                    session.confirm()
                case "q":
                    return False
                case _:
                    continue
        except EOFError:
            return False
        except InputError as error:
            tell(str(error))
        else:
            return True


async def _read_line(prompt: str) -> str:
    click.echo(prompt, err=True, nl=False)
    # Not sys.stdin, whose lock a thread that still waits would hold at exit.
    if not (line := await in_background(lambda: os.read(sys.stdin.fileno(), limits.REPLY_CHARS))):
        raise EOFError
    return line.decode(sys.stdin.encoding, "replace").strip()
