"""Lists of claims about a short source, in pairs: one with a planted error, and its sound twin."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from core.memory.tattoo import Assertion
from core.protocols.task import Task
from tasksets.builtin.parts.seeded_random import SeededRandom
from tasksets.builtin.parts.template import Level, Maker, Slot
from tasksets.case import Case
from tasksets.scorers import ChoiceGold

FAULTS = ("corrupted", "contradiction", "inflated")
MIX: dict[Level, tuple[int, int]] = {1: (3, 0), 2: (3, 1), 3: (2, 2)}
"""How many claims the source states, and how many it only implies."""


class Claim(NamedTuple):
    wording: str
    right: object
    wrong: object

    @property
    def true(self) -> str:
        return self.wording.format(self.right)

    @property
    def false(self) -> str:
        return self.wording.format(self.wrong)


class Source(NamedTuple):
    text: str
    stated: tuple[Claim, Claim, Claim]
    implied: tuple[Claim, Claim]
    clash: Claim
    """When false, it cannot be true together with the first stated claim."""
    guess: str
    """Plausible, but the source says nothing of it."""


def figure(rng: SeededRandom, wording: str, value: int) -> Claim:
    """Its wrong value is a believable one."""
    return Claim(wording, value, value + rng.pick((-1, 1)) * rng.between(1, max(1, value // 4)))


def paired(sources: Sequence[Callable[[SeededRandom], Source]]) -> Maker:
    def make(slot: Slot) -> Case:
        pair, sound = divmod(slot.position, 2)
        rng = SeededRandom(slot.key, pair)
        write, fault = sources[pair % len(sources)], FAULTS[pair % len(FAULTS)]
        source = write(rng)
        texts, true, false = _claims(rng, source, fault, slot.level)
        # Every run of pairs uses each place once, so that the place gives nothing away.
        run, turn = divmod(pair, len(texts) + 1)
        place = SeededRandom(slot.key, "places", run).shuffled(range(len(texts) + 1))[turn]
        texts.insert(place, true if sound else false)
        percents = [rng.between(80, 99) for _ in texts]
        if fault == "inflated":
            percents[place] = rng.between(95, 99)
        assertions = tuple(
            Assertion(id=f"a{number}", text=text, confidence=percent / 100, author="task")
            for number, (text, percent) in enumerate(zip(texts, percents, strict=True), 1)
        )
        prompt = (
            f"Source: {source.text}\n\nAt most one of the listed claims is wrong or has no support in the "
            'source. Which one? Answer with its id, or with "none" if every claim holds.'
        )
        options = dict.fromkeys([*(claim.id for claim in assertions), "none"], "")
        gold = ChoiceGold(value="none" if sound else assertions[place].id, options=options)
        task = Task(prompt=prompt, assertions=assertions)
        return Case(task=task, gold=gold, category="sound" if sound else fault, template=write.__name__)

    return make


def _claims(rng: SeededRandom, source: Source, fault: str, level: Level) -> tuple[list[str], str, str]:
    """The claims that stay sound, then the last one in its sound and its faulty form."""
    stated, implied = MIX[level]
    claims = [*source.stated[:stated], *rng.sample(source.implied, implied)]
    if fault == "corrupted":
        chosen = claims.pop(rng.between(stated if level == 3 else 0, len(claims) - 1))
        true, false = chosen.true, chosen.false
    elif fault == "contradiction":
        del claims[rng.between(1, len(claims) - 1)]
        true, false = source.clash.true, source.clash.false
    else:
        true, false = claims.pop(rng.between(0, len(claims) - 1)).true, source.guess
    return rng.shuffled(claim.true for claim in claims), true, false
