"""How far a scan has come. Its items are assertions, since each is a claim with a source."""

from typing import Literal, Self

from pydantic import NonNegativeInt

from core.basics.frozen import Frozen
from core.engine.context import StepContext
from core.memory.tattoo import State
from tools.techniques.shared.chunks import chunks

Wants = Literal["list", "count things", "count times", "summary", "rewrite", "one fact"]


class Note(Frozen):
    part: NonNegativeInt
    """The first part that it is about, from 0."""
    text: str


class Scan(State):
    wants: Wants | None = None
    read: NonNegativeInt = 0
    """How many parts have had their turn. For a list or count, each sentence is a part."""
    missed: tuple[NonNegativeInt, ...] = ()
    """Those of them that gave no usable reply."""
    notes: tuple[Note, ...] = ()
    sought: str = ""
    """What a sentence must say to bear on a list, as in "Someone lost a bet."."""
    claim: str = ""
    """What is true of each item, as in "X lost a bet."."""
    leads: tuple[NonNegativeInt, ...] = ()
    """The sentences of a group that bears on it, each still to be asked about."""
    at: NonNegativeInt | None = None
    """The sentence whose items are to be named."""
    fruitful: NonNegativeInt = 0
    """How many had been read when the latest item was found."""

    @property
    def collects_items(self) -> bool:
        return self.wants in ("list", "count things", "count times")

    def edited(self, before: Self) -> Self:
        """Another kind of answer needs another reading."""
        return self if self.wants == before.wants else type(self)(wants=self.wants)


class Ranks(State):
    likeliest: tuple[NonNegativeInt, ...] | None = None
    """The places of the sentences to read first. The others follow in the text's order."""


def is_unread(scan: Scan, ctx: StepContext) -> bool:
    return scan.read < len(parts := chunks(ctx)) and ctx.item is parts[scan.read]


def one_further(scan: Scan) -> Scan:
    return scan.replace(read=scan.read + 1)


def part_missed(scan: Scan) -> Scan:
    return one_further(scan).replace(missed=(*scan.missed, scan.read))


def progress(scan: Scan, ctx: StepContext) -> str:
    return f"Part {scan.read + 1:,} of {len(chunks(ctx)):,}"
