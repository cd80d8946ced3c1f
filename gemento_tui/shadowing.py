"""Our internal packages have common names, which a user's own modules may have too."""

import sys
from importlib.util import find_spec
from pathlib import Path

_INTERNAL = ("core", "tools", "tasksets")
_ROOT = Path(__file__).resolve().parent.parent


def demote_working_folder() -> None:
    """For the command: search the working folder last, so that nothing in it replaces a module we need."""
    here = Path().resolve()
    if here != _ROOT:
        sys.path.sort(key=lambda entry: Path(entry).resolve() == here)


def refuse_shadows() -> None:
    """For the API, where the import path is the user's to arrange."""
    for name in _INTERNAL:
        spec = find_spec(name)
        if spec and Path(spec.origin or "").resolve().parent != _ROOT / name:
            places = spec.submodule_search_locations or [str(spec.origin)]
            raise ImportError(
                f"{next(iter(places))} hides Gemento's own package '{name}'."
                " Rename it, or run Python from another folder."
            )
