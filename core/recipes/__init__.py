"""Recipes: harnesses as data."""
