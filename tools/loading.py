"""Running a user's Python. Only a flag, the config, the API or an installed package can ask for that."""

import hashlib
import sys
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path
from types import ModuleType
from typing import Any

from core.basics import limits
from core.basics.errors import InputError
from core.basics.files import read_bytes
from core.plugins.parts import line_in
from core.text.strings import shorten


def load_file(path: Path, what: str) -> ModuleType:
    """`path` is absolute, and `what` is its name in messages."""
    source = read_bytes(path, limits.RECIPE_BYTES)
    # A private name, so that a file called tools.py or json.py replaces no other module.
    module = ModuleType(f"_gemento_user_{hashlib.sha256(bytes(path)).hexdigest()[:12]}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    try:
        exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    except (Exception, SystemExit) as error:
        line = line_in(str(path), error) or getattr(error, "lineno", None) or 1
        problem = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        raise InputError(
            f"The {what} {path} does not load: line {line}: {shorten(problem, 400).rstrip('.')}.",
            "Mend that line.",
        ) from error
    return module


def installed(group: str) -> Iterator[tuple[str, Any]]:
    """What each entry point of a group names, with a name for its package."""
    for entry in metadata.entry_points(group=group):
        try:
            loaded = entry.load()
        except Exception as error:
            raise InputError(
                f"The installed plug-in {entry.name} ({entry.value}) does not load: {error}.",
                "Mend or uninstall its package.",
            ) from error
        yield f"the package {entry.dist.name if entry.dist else entry.name}", loaded
