"""`gemento memory`: naming, listing, editing and deleting memories. None of it calls a model."""

import click

from core.memory.memo import Memo
from core.session import memory
from core.store.memories import Memories
from core.text.strings import shorten
from gemento_tui.cli.bench import with_bench
from gemento_tui.cli.options import json_option, stack
from gemento_tui.cli.output import print_json, print_table, say, tell
from gemento_tui.wiring.workbench import Workbench
from gemento_tui.wording.memory_text import entries, memo_json, memo_state

_memory_argument = click.argument("reference", metavar="MEMORY")
_entry_arguments = stack(_memory_argument, click.argument("entry"))


class _ListsByDefault(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not args or (args[0].startswith("-") and args[0] not in ctx.help_option_names):
            args = ["list", *args]
        return super().parse_args(ctx, args)


commands = _ListsByDefault("memory")


@commands.command("list")
@stack(json_option, with_bench)
def list_memories(bench: Workbench, as_json: bool) -> None:
    """List the memories that have a name."""
    found = Memories(bench.store).named()
    if as_json:
        print_json([{"id": one.name, **one.model_dump()} for one in found])
    elif found:
        rows = ((one.name, one.session, one.turns, one.title) for one in found)
        print_table(("name", "session", "turns", "title"), rows)
    else:
        tell("No memory has a name yet. Give one with `gemento memory name SESSION NAME`.")


@commands.command("name")
@stack(_memory_argument, click.argument("name"), with_bench)
def name_memory(bench: Workbench, reference: str, name: str) -> None:
    """Name or rename a session's memory."""
    memories = Memories(bench.store)
    memories.give_name(session := memories.find(reference), name)
    tell(f"The memory of session {session} is now called {name.strip()}.")


@commands.command()
@stack(_memory_argument, json_option, with_bench)
def show(bench: Workbench, reference: str, as_json: bool) -> None:
    """List a memory's entries, oldest first."""
    found = entries(memory.memos(bench.open_memory(reference)))
    if as_json:
        print_json([memo_json(memo) for memo in found])
    elif found:
        rows = (
            (m.id, m.kind, shorten(m.text, 200), shorten(m.answer or "", 100), memo_state(m)) for m in found
        )
        print_table(("id", "kind", "text", "answer", ""), rows)
    else:
        tell("This memory is empty. A turn joins it once it has finished.")


@commands.command()
@click.option("--pin", "pinned", is_flag=True, help="Show it in every prompt.")
@stack(_memory_argument, click.argument("text"), json_option, with_bench)
def add(bench: Workbench, reference: str, text: str, pinned: bool, as_json: bool) -> None:
    """Add a fact, and print its id."""
    _print_fact(memory.add(bench.open_memory(reference), text, pinned=pinned), as_json)


@commands.command()
@stack(_entry_arguments, click.argument("text"), json_option, with_bench)
def edit(bench: Workbench, reference: str, entry: str, text: str, as_json: bool) -> None:
    """Supersede an entry with a new fact, and print its id. The old one stays listed."""
    _print_fact(memory.correct(bench.open_memory(reference), entry, text), as_json)


@commands.command()
@stack(_entry_arguments, click.option("--off", is_flag=True, help="Unpin it."), with_bench)
def pin(bench: Workbench, reference: str, entry: str, off: bool) -> None:
    """Show an entry in every prompt."""
    memory.pin(bench.open_memory(reference), entry, pinned=not off)


@commands.command()
@stack(_entry_arguments, with_bench)
def forget(bench: Workbench, reference: str, entry: str) -> None:
    """Erase an entry for good: from the memory, past steps, forks and copies, and the files."""
    done = memory.forget(bench.open_memory(reference), entry)
    tell(f"Erased {entry} from {_some(done.sessions)}. A later answer that put it in other words stays.")
    if done.elsewhere:
        tell(f"The same words also stand, apart from this entry, in {_some(done.elsewhere)}.")


@commands.command()
@click.argument("name")
@click.option("--with-session", is_flag=True, help="Delete its session too, for good.")
@with_bench
def delete(bench: Workbench, name: str, with_session: bool) -> None:
    """Delete a named memory."""
    key = Memories(bench.store).delete(name, with_session=with_session)
    tell(f"Deleted {name}" + (f" and session {key}." if with_session else f". Session {key} is kept."))


def _some(sessions: list[str]) -> str:
    more = f" and {len(sessions) - 5:,} more" * (len(sessions) > 5)
    return f"session{'s' * (len(sessions) > 1)} {', '.join(sessions[:5])}{more}"


def _print_fact(fact: Memo, as_json: bool) -> None:
    if as_json:
        print_json(memo_json(fact))
    else:
        say(fact.id)
