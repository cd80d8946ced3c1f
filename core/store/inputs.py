"""The files that stored work was made from, so that an export can spare them in any later process."""

import os
from collections.abc import Iterable
from pathlib import Path

from core.basics.files import at_home
from core.store.database import Database
from core.text.strings import storable


def keep_inputs(db: Database, paths: Iterable[Path]) -> None:
    with db.write():
        for path in paths:
            db.insert("inputs", {"path": storable(str(path))}, or_ignore=True)


def stored_inputs(db: Database, target: Path) -> list[Path]:
    """The inputs that `target` could be. If it was one and is gone, its name is free from now on."""
    real = Path(os.path.realpath(target))
    stored = [row["path"] for row in db.rows("SELECT path FROM inputs")]
    if not os.path.exists(real):  # noqa: PTH110  Never raises.
        if str(real) in stored:
            db.execute("DELETE FROM inputs WHERE path = ?", (str(real),))
        return []
    paths = list(map(at_home, stored))
    # A relative name has lost its folder, so it stands for any file whose path ends that way.
    endings = {tuple(part for part in path.parts if part != "..") for path in paths if not path.is_absolute()}
    return [*paths, real] if any(real.parts[-len(ending) :] == ending for ending in endings) else paths
