"""The lists that forms choose from."""

import inspect
from collections.abc import Iterator
from contextlib import suppress

from textual.widgets import Input

from core.basics.errors import InputError
from core.recipes.loader import DEFAULT_RECIPE, load_recipe
from gemento_tui.app.parts.picking import Choice, Offer, Picker
from gemento_tui.wiring.workbench import Workbench

_TASK_FILES = (".csv", ".tsv", ".jsonl", ".json", ".xlsx", ".xls", ".ods", ".parquet", ".yaml", ".yml")


def recipes(bench: Workbench, title: str = "Recipes") -> Offer:
    def choices() -> list[Choice]:
        found = []
        for name in sorted(
            bench.registry.recipes, key=lambda name: (name not in (DEFAULT_RECIPE, "raw"), name)
        ):
            with suppress(InputError):  # Choosing it by name says what is wrong.
                found.append(Choice(name, load_recipe(name, bench.registry).description))
        return found

    return Offer(title, choices, (".toml",), files_first=True)


def tools(bench: Workbench) -> Offer:
    return Offer(
        "Tools", lambda: [Choice(one.name, one.description) for one in bench.registry.tools.values()]
    )


def checks(bench: Workbench) -> Offer:
    def choices() -> list[Choice]:
        registry = bench.registry
        own_first = sorted(registry.checks, key=lambda name: (not registry.origin("check", name), name))
        return [Choice(name, inspect.getdoc(registry.checks[name].function) or "") for name in own_first]

    return Offer("Checks", choices)


def task_files() -> Offer:
    return Offer("Task files", suffixes=_TASK_FILES)


def task_sets() -> Offer:
    def choices() -> list[Choice]:
        from tasksets.builtin import SETS

        return [Choice(name, about) for name, about in SETS.items()]

    return Offer("Tasks", choices, _TASK_FILES, files_first=True)


def harness_pickers(bench: Workbench) -> Iterator[Picker]:
    """The fields that add to any recipe."""
    for label, name, hint, offer in (
        ("More tools", "tools", "that the model may call", tools(bench)),
        (
            "Plug-ins",
            "plugins",
            "Python files with your own checks or tools",
            Offer("Plug-ins", tuple, (".py",)),
        ),
        ("Checks", "checks", "that the answer must pass", checks(bench)),
    ):
        yield Picker(label, Input(placeholder=hint, id=name, compact=True), offer, several=True)
