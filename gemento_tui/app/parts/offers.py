"""The lists and entries that several forms share."""

import inspect
from collections.abc import Iterator
from contextlib import suppress

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.widget import Widget

from core.basics.errors import InputError
from core.recipes.loader import DEFAULT_RECIPE, load_recipe
from gemento_tui.app.parts.fields import Entry, settings_entry, typed, typed_path
from gemento_tui.app.parts.picking import Offer
from gemento_tui.wiring.workbench import Workbench

TASK_FILES = (".csv", ".tsv", ".jsonl", ".json", ".xlsx", ".xls", ".ods", ".parquet", ".yaml", ".yml")


def recipes(bench: Workbench, title: str = "Recipes") -> Offer:
    def choices() -> dict[str, str]:
        registry, found = bench.registry, {}
        for name in sorted(registry.recipes, key=lambda name: (name not in (DEFAULT_RECIPE, "raw"), name)):
            with suppress(InputError):  # Choosing it by name says what is wrong.
                found[name] = load_recipe(name, registry).description
        return found

    return Offer(title, choices, (".toml",), files_first=True)


def harness_entries(bench: Workbench) -> Iterator[Entry]:
    """The fields that add to any recipe."""

    def checks() -> dict[str, str]:
        registry = bench.registry
        own_first = sorted(registry.checks, key=lambda name: (not registry.origin("check", name), name))
        return {name: inspect.getdoc(registry.checks[name].function) or "" for name in own_first}

    tools = Offer("Tools", lambda: {one.name: one.description for one in bench.registry.tools.values()})
    plugins = Offer("Plug-ins", suffixes=(".py",))
    yield settings_entry()
    yield Entry("More tools", "tools", "that the model may call", offer=tools, several=True)
    yield Entry(
        "Plug-ins", "plugins", "Python files with your own checks or tools", offer=plugins, several=True
    )
    yield Entry("Checks", "checks", "that the answer must pass", offer=Offer("Checks", checks), several=True)


class ReadingFields(Vertical):
    """How a task file is read."""

    DEFAULT_CSS = "ReadingFields { height: auto; }"

    def compose(self) -> ComposeResult:
        yield Entry("Columns", "columns", "found by name, or: prompt=frage answer=antwort", several=True)
        yield Entry("Template", "template", "a prompt from columns, such as: Sort this: {{ mail }}")
        yield Entry("Encoding", "encoding", "detected, or such as cp1250")


def load_plugins(bench: Workbench, form: Widget) -> None:
    for word in typed(form, "plugins"):
        bench.add_plugin(typed_path(word))
