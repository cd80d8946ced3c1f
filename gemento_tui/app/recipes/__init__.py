"""Editing a recipe."""
