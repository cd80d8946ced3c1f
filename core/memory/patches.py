"""The difference between two JSON values, so that a growing list is not stored whole at each step."""

from collections.abc import Iterable, Iterator
from copy import deepcopy
from typing import Any

Path = tuple[str | int, ...]
Patch = tuple[Path, Any]
"""A path that ends in a key sets its value. One that ends in an index replaces the list from there on."""


def patches(old: Any, new: Any, path: Path = ()) -> Iterator[Patch]:
    if old is new or old == new:
        return
    if isinstance(old, dict) and isinstance(new, dict) and list(new)[: len(old)] == list(old):
        for key, value in new.items():
            yield from patches(old[key], value, (*path, key)) if key in old else [((*path, key), value)]
    elif isinstance(old, list) and isinstance(new, list):
        same = min(len(old), len(new))
        if same and old[: same - 1] != new[: same - 1]:
            same = next(at for at, pair in enumerate(zip(old, new, strict=False)) if pair[0] != pair[1])
        elif same and old[same - 1] != new[same - 1]:
            same -= 1
        yield (*path, same), new[same:]
    else:
        yield path, new


def patched(value: Any, changes: Iterable[Patch]) -> Any:
    root = {"": deepcopy(value)}
    for path, new in changes:
        *parents, last = "", *path
        target: Any = root
        for key in parents:
            target = target[key]
        target[slice(last, None) if isinstance(last, int) else last] = deepcopy(new)
    return root[""]
