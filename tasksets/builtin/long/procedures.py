"""Procedures: amounts that are added, taken and moved, and things that are swapped."""

from collections import Counter
from itertools import pairwise
from typing import Any, NamedTuple

from tasksets.builtin.long.wording import sentence, story_for
from tasksets.builtin.parts import names
from tasksets.builtin.parts.cases import number_case, text_case
from tasksets.builtin.parts.seeded_random import SeededRandom
from tasksets.case import Case

State = dict[str, int | str]

_HOLDERS = {1: 3, 2: 5, 3: 7}
_TRAP_SHARE = 0.25
_PARAGRAPH = 8


class Told(NamedTuple):
    """A sentence, with the true state after it and what it did."""

    text: str
    state: State
    action: str = "nothing"
    a: str = ""
    b: str = ""
    amount: int = 0


def make(rng: SeededRandom, split: str, lap: int, level: int, length: int, *, traps: bool = False) -> Case:
    name, story, _ = story_for(split, "procedures", lap)
    opening, steps = tell(rng, story, level, length, traps=traps)
    states = [opening[-1].state, *(step.state for step in steps)]
    changed = Counter(h for old, new in pairwise(states) for h in new if old[h] != new[h])
    asked = max(states[0], key=lambda holder: changed[holder])
    if story.get("numbered"):
        body = "\n".join(f"{number}. {step.text}" for number, step in enumerate(steps, 1))
    else:
        parts = (steps[start : start + _PARAGRAPH] for start in range(0, length, _PARAGRAPH))
        body = "\n\n".join(" ".join(step.text for step in part) for part in parts)
    question = sentence(rng, story["question"], {"a": asked})
    prompt = f"{' '.join(one.text for one in opening)}\n\n{body}\n\n{question}"
    answer = states[-1][asked]
    if isinstance(answer, int):
        return number_case(prompt, answer).replace(template=name)
    rivals = (str(one) for one in states[0].values() if one != answer)
    return text_case(f"{prompt} End your reply with the answer alone.", answer, rivals).replace(template=name)


def tell(
    rng: SeededRandom, story: dict[str, Any], level: int, length: int, *, traps: bool
) -> tuple[list[Told], list[Told]]:
    """The opening's two sentences, and then one for each step."""
    holders = rng.sample(story.get("holders", names.FIRST), _HOLDERS[level])
    things = story.get("things")
    state: State = dict(zip(holders, rng.sample(things or range(60, 200), len(holders)), strict=True))
    held = names.listed([story["holds"].replace("<a>", a).replace("<n>", str(n)) for a, n in state.items()])
    opening = [Told(story["about"], {}), Told(sentence(rng, story["start"], {"all": held}), state, "start")]
    steps: list[Told] = []
    while len(steps) < length:
        wordings = story["traps" if traps and rng.chance(_TRAP_SHARE) else "steps"]
        action = rng.pick(list(wordings))
        a, b = rng.sample(holders, 2)
        amount = rng.between(3, 40)
        slots = {"a": a, "b": b, "n": amount, "more": amount + rng.between(3, 20)}
        if action != "undo":
            after = _after(state, action, a, b, amount)
        else:
            can_undo = steps and steps[-1].action not in ("nothing", "undo")
            after = (steps[-2] if len(steps) > 1 else opening[-1]).state if can_undo else None
        if after is not None:
            steps.append(Told(sentence(rng, rng.pick(wordings[action]), slots), after, action, a, b, amount))
            state = after
    return opening, steps


def _after(state: State, action: str, a: str, b: str, amount: int) -> State | None:
    """None where an amount would fall below zero."""
    if action == "swap":
        return state | {a: state[b], b: state[a]}
    shifts = {"gain": {a: amount}, "lose": {a: -amount}, "move": {a: -amount, b: amount}, "nothing": {}}
    changed = {holder: int(state[holder]) + shift for holder, shift in shifts[action].items()}
    return None if any(value < 0 for value in changed.values()) else state | changed
