"""`gemento recipes`."""

import click

from gemento_tui.cli.options import json_option, with_settings


@click.command()
@click.argument("recipe", required=False)
@json_option
@with_settings
def recipes(recipe: str | None, as_json: bool, **_: object) -> None:
    """List the built-in recipes. With RECIPE, check it and print its TOML, ready to copy."""
    from core.recipes.loader import builtin_recipes, load_recipe, recipe_toml
    from gemento_tui.cli.output import print_json, print_table, say

    found = [load_recipe(name) for name in ([recipe] if recipe else builtin_recipes())]
    if as_json:
        print_json([{"id": one.name} | one.model_dump(mode="json", exclude={"name"}) for one in found])
    elif recipe:
        say(recipe_toml(found[0]))
    else:
        print_table(("id", "description"), ((one.name, one.description) for one in found))
