"""What a screen asks of the recipe editor, and what it gets back."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from core.recipes.schema import Recipe
from core.session.previews import Specimen


@dataclass(frozen=True)
class RecipeJob:
    start: Recipe | Path
    """A file is edited in place. A loaded recipe gets a new name."""
    action: str
    """What the run key will do, such as `try it on 8 tasks`."""
    run: Callable[[Recipe, Path | None], object]
    """Called once the editor has closed, with the file if the recipe was saved."""
    example: Specimen | None = None
    role: str | None = None
    """The role whose prompt is to be edited, if not the first."""
    labels: tuple[str, ...] = ()
    """To offer for `[answer]`."""
    saves: bool = True
    """Whether the run key saves the file too."""
