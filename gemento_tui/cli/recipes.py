"""`gemento recipes`."""

import click

from core.recipes.loader import load_recipe, recipe_toml
from gemento_tui.cli.bench import with_bench
from gemento_tui.cli.options import json_option
from gemento_tui.cli.output import print_json, print_table, say
from gemento_tui.wiring.workbench import Workbench


@click.command()
@click.argument("recipe", required=False)
@json_option
@with_bench
def recipes(bench: Workbench, recipe: str | None, as_json: bool) -> None:
    registry = bench.registry
    found = [load_recipe(name, registry) for name in ([recipe] if recipe else sorted(registry.recipes))]
    if as_json:
        defaults = {name: switch.default for name, switch in registry.switches.items()}
        tables = [one.model_dump(mode="json") for one in found]
        print_json([{"id": one.pop("name"), **one, "switches": defaults | one["switches"]} for one in tables])
    elif recipe:
        say(recipe_toml(found[0]))
    else:
        print_table(("id", "description"), ((one.name, one.description) for one in found))
