"""The four kinds of task that the Gemento study used, taken in turn from their own sets."""

from functools import partial
from importlib import import_module

from tasksets.builtin.parts.template import Maker, Slot
from tasksets.case import Case

_KINDS = ("optimisation", "logic", "synthesis", "planning")


def _make(package: str, slot: Slot) -> Case:
    lap, turn = divmod(slot.position, len(_KINDS))
    make: Maker = import_module(f"{__package__}.{package}.{_KINDS[turn]}").make
    return make(slot._replace(key=f"{slot.key}/{turn}", position=lap)).replace(category=_KINDS[turn])


MAKERS = {"dev": partial(_make, "dev"), "test": partial(_make, "held_out")}
