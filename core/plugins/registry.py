"""Every part of this installation, by kind and name."""

import importlib
import pkgutil
from collections import ChainMap, defaultdict
from collections.abc import Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

from core.basics.errors import InputError
from core.plugins.declare import parts_of
from core.plugins.parts import Hook, Kind, Part, ReplyKind, Switch
from core.protocols.tool import Tool
from core.text.embedder import Embedder


class Registry:
    def __init__(self) -> None:
        self._parts: dict[Kind, dict[str, Any]] = defaultdict(dict)
        self._origins: dict[tuple[Kind, str], str] = {}
        self.flows: Mapping[str, Hook] = self._parts["flow"]
        self.checks: Mapping[str, Hook] = self._parts["check"]
        self.replies: Mapping[str, ReplyKind] = self._parts["reply kind"]
        self.conditions: Mapping[str, Hook] = self._parts["condition"]
        self.sources: Mapping[str, Hook] = self._parts["item source"]
        self.switches: Mapping[str, Switch] = self._parts["switch"]
        self.tools: ChainMap[str, Tool] = ChainMap(self._parts["tool"])
        self.recipes: Mapping[str, Path] = self._parts["recipe"]
        self.embedder = Embedder()

    def of(self, kind: Kind) -> Mapping[str, Any]:
        return self.tools if kind == "tool" else self._parts[kind]

    def add_tools(self, tools: Mapping[str, Tool]) -> None:
        """Tools that are costly to list, such as a server's. Only an unknown name is sought in them."""
        self.tools.maps.append(tools)  # type: ignore[arg-type]  # Nothing is written to it.

    def origin(self, kind: Kind, name: str) -> str:
        """The plug-in that a part came from. Nothing for our own."""
        return self._origins.get((kind, name), "")

    def add(self, part: Part, origin: str = "", *, replace: bool = False) -> None:
        if part.name in self._parts[part.kind] and not replace:
            first = self.origin(part.kind, part.name) or "the lab itself"
            raise InputError(
                f"Two {part.kind}s are named '{part.name}': in {first} and in {origin or 'the lab itself'}.",
                "Rename your function.",
            )
        self._parts[part.kind][part.name] = part.target
        self._origins[part.kind, part.name] = origin


def parts_in(module: ModuleType) -> list[Part]:
    """What a module declares. A package adds its modules' parts, and the recipes that lie beside them."""
    parts = [part for value in vars(module).values() for part in parts_of(value)]
    folders = list(getattr(module, "__path__", ()))
    for child in pkgutil.iter_modules(folders):
        if not child.name.startswith("_"):
            parts += parts_in(importlib.import_module(f"{module.__name__}.{child.name}"))
    for folder in folders:
        parts += [Part("recipe", path.stem, path) for path in sorted(Path(folder).glob("*.toml"))]
    # One module may import what another declares.
    return list({id(part): part for part in parts}.values())
