"""Editing a recipe."""

from gemento_tui.app.recipes.editor import RecipeEditor

__all__ = ["RecipeEditor"]
