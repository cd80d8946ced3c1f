"""`gemento recipes`."""

from typing import TYPE_CHECKING

import click

from gemento_tui.cli.options import json_option, with_settings
from gemento_tui.cli.output import print_json, print_table, say

if TYPE_CHECKING:
    from gemento_tui.wiring.settings import Settings


@click.command()
@click.argument("recipe", required=False)
@json_option
@with_settings
def recipes(recipe: str | None, as_json: bool, settings: "Settings") -> None:
    """List the recipes. With RECIPE, check it and print its TOML, ready to copy."""
    from core.recipes.loader import load_recipe, recipe_toml
    from gemento_tui.wiring.workbench import Workbench

    registry = Workbench(settings).registry
    found = [load_recipe(name, registry) for name in ([recipe] if recipe else sorted(registry.recipes))]
    if as_json:
        defaults = {name: switch.default for name, switch in registry.switches.items()}
        tables = [one.model_dump(mode="json") for one in found]
        print_json(
            [{"id": one.pop("name")} | one | {"switches": defaults | one["switches"]} for one in tables]
        )
    elif recipe:
        say(recipe_toml(found[0]))
    else:
        print_table(("id", "description"), ((one.name, one.description) for one in found))
