"""The stories' wording, which each split keeps in a file of its own."""

import functools
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tasksets.builtin.parts.seeded_random import SeededRandom

_FOLDERS = {"dev": "dev", "test": "held_out"}
_SLOT = re.compile(r"<([^<>]*)>")


@functools.cache
def _wordings(split: str) -> dict[str, Any]:
    return tomllib.loads((Path(__file__).parents[1] / _FOLDERS[split] / "long.toml").read_text("utf-8"))


def story_for(split: str, kind: str, lap: int) -> tuple[str, dict[str, Any], int]:
    """The stories of a kind take turns. Gives one's name and wording, and how often it has come before."""
    stories = _wordings(split)[kind]
    before, turn = divmod(lap, len(stories))
    name = list(stories)[turn]
    return name, stories[name], before


def fill(rng: SeededRandom, text: str, slots: Mapping[str, object]) -> str:
    """`<name>` is a slot, and `<this|that>` a choice of words."""
    return _SLOT.sub(lambda one: rng.pick(one[1].split("|")) if "|" in one[1] else str(slots[one[1]]), text)


def sentence(rng: SeededRandom, text: str, slots: Mapping[str, object]) -> str:
    filled = fill(rng, text, slots)
    return filled[0].upper() + filled[1:]
