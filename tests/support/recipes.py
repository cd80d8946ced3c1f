"""Our own recipes and parts, with no plug-in."""

from pathlib import Path

from core.recipes import loader
from tools.registry import build_registry

REGISTRY = build_registry(Path("never-opened.db"))


def load_recipe(reference, settings=()):
    return loader.load_recipe(str(reference), REGISTRY, settings)


def builtin_recipes():
    return sorted(REGISTRY.recipes)
