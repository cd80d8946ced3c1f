"""`gemento memory`: naming, listing, editing and deleting memories. None of it calls a model."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

import click

from gemento_tui.cli.options import json_option, stack, with_settings

if TYPE_CHECKING:
    from core.memory.memo import Memo
    from core.session import Session
    from core.store.memories import Memories
    from gemento_tui.wiring.settings import Settings

_memory_argument = click.argument("reference", metavar="MEMORY")
_entry_arguments = stack(_memory_argument, click.argument("entry"))


class _ListsByDefault(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not args or (args[0].startswith("-") and args[0] not in ctx.help_option_names):
            args = ["list", *args]
        return super().parse_args(ctx, args)


@click.group(cls=_ListsByDefault)
def memory() -> None:
    """Name, list, edit and delete memories. MEMORY is a name, or a session's id."""


@contextmanager
def _memories(settings: "Settings") -> Iterator["Memories"]:
    from core.store.memories import Memories
    from gemento_tui.wiring.workbench import Workbench

    with closing(Workbench(settings)) as bench:
        yield Memories(bench.store)


@contextmanager
def _session(settings: "Settings", reference: str) -> Iterator["Session"]:
    from gemento_tui.wiring.workbench import Workbench

    with closing(Workbench(settings)) as bench:
        yield bench.open_memory(reference)


@memory.command("list")
@stack(json_option, with_settings)
def list_memories(settings: "Settings", as_json: bool) -> None:
    """List the memories that have a name."""
    from gemento_tui.cli.output import print_json, print_table, tell

    with _memories(settings) as memories:
        found = memories.named()
    if as_json:
        print_json([{"id": one.name, **one.model_dump()} for one in found])
    elif found:
        print_table(
            ("name", "session", "turns", "title"), ((m.name, m.session, m.turns, m.title) for m in found)
        )
    else:
        tell("No memory has a name yet. Give one with `gemento memory name SESSION NAME`.")


@memory.command("name")
@stack(_memory_argument, click.argument("name"), with_settings)
def name_memory(settings: "Settings", reference: str, name: str) -> None:
    """Name or rename a session's memory."""
    from gemento_tui.cli.output import tell

    with _memories(settings) as memories:
        memories.give_name(session := memories.find(reference), name)
    tell(f"The memory of session {session} is now called {name.strip()}.")


@memory.command()
@stack(_memory_argument, json_option, with_settings)
def show(settings: "Settings", reference: str, as_json: bool) -> None:
    """List a memory's entries, oldest first."""
    from core.session.memory import memos
    from core.text.strings import shorten
    from gemento_tui.cli.output import print_json, print_table, tell
    from gemento_tui.wording.memory_text import entries, memo_json, memo_state

    with _session(settings, reference) as session:
        found = entries(memos(session))
    if as_json:
        print_json([memo_json(memo) for memo in found])
    elif found:
        rows = (
            (m.id, m.kind, shorten(m.text, 200), shorten(m.answer or "", 100), memo_state(m)) for m in found
        )
        print_table(("id", "kind", "text", "answer", ""), rows)
    else:
        tell("This memory is empty. A turn joins it once it has finished.")


@memory.command()
@stack(_memory_argument, click.argument("text"))
@click.option("--pin", "pinned", is_flag=True, help="Show it in every prompt.")
@stack(json_option, with_settings)
def add(settings: "Settings", reference: str, text: str, pinned: bool, as_json: bool) -> None:
    """Add a fact, and print its id."""
    from core.session.memory import add

    with _session(settings, reference) as session:
        _print_fact(add(session, text, pinned=pinned), as_json)


@memory.command()
@stack(_entry_arguments, click.argument("text"), json_option, with_settings)
def edit(settings: "Settings", reference: str, entry: str, text: str, as_json: bool) -> None:
    """Supersede an entry with a new fact, and print its id. The old one stays listed."""
    from core.session.memory import correct

    with _session(settings, reference) as session:
        _print_fact(correct(session, entry, text), as_json)


@memory.command()
@_entry_arguments
@click.option("--off", is_flag=True, help="Unpin it.")
@with_settings
def pin(settings: "Settings", reference: str, entry: str, off: bool) -> None:
    """Show an entry in every prompt."""
    from core.session.memory import pin

    with _session(settings, reference) as session:
        pin(session, entry, pinned=not off)


@memory.command()
@stack(_entry_arguments, with_settings)
def forget(settings: "Settings", reference: str, entry: str) -> None:
    """Erase an entry for good: from the memory, past steps, forks and copies, and the files."""
    from core.session.memory import forget
    from gemento_tui.cli.output import tell

    with _session(settings, reference) as session:
        done = forget(session, entry)
    tell(f"Erased {entry} from {_some(done.sessions)}. A later answer that put it in other words stays.")
    if done.elsewhere:
        tell(f"The same words also stand, apart from this entry, in {_some(done.elsewhere)}.")


def _some(sessions: list[str]) -> str:
    more = f" and {len(sessions) - 5:,} more" * (len(sessions) > 5)
    return f"session{'s' * (len(sessions) > 1)} {', '.join(sessions[:5])}{more}"


@memory.command()
@click.argument("name")
@click.option("--with-session", is_flag=True, help="Delete its session too, for good.")
@with_settings
def delete(settings: "Settings", name: str, with_session: bool) -> None:
    """Delete a named memory."""
    from gemento_tui.cli.output import tell

    with _memories(settings) as memories:
        session = memories.delete(name, with_session=with_session)
    tell(
        f"Deleted {name}" + (f" and session {session}." if with_session else f". Session {session} is kept.")
    )


def _print_fact(fact: "Memo", as_json: bool) -> None:
    from gemento_tui.cli.output import print_json, say
    from gemento_tui.wording.memory_text import memo_json

    if as_json:
        print_json(memo_json(fact))
    else:
        say(fact.id)
