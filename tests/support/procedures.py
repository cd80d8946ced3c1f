"""A generated procedure whose every step is known, and a scripted model that reads it."""

import json
import re

from tasksets.builtin.long.procedures import tell
from tasksets.builtin.long.wording import story_for
from tasksets.builtin.parts.seeded_random import SeededRandom
from tools.techniques.procedure.state import Ledger
from tools.techniques.procedure.updates import changes
from tools.techniques.shared.words import name_words


def name_of(holder):
    return holder.removeprefix("the ").replace(" ", "_")


def true_update(told, names=()):
    """In the state's own names, where it has them, as a person who sees the Tattoo would write it."""
    a, b, n = _among(names, told.a), _among(names, told.b), told.amount
    return {
        "start": "; ".join(f"{name_of(name)} = {value!r}" for name, value in told.state.items()),
        "gain": f"{a} += {n}",
        "lose": f"{a} -= {n}",
        "move": f"{a} -= {n}; {b} += {n}",
        "swap": f"{a}, {b} = {b}, {a}",
        "undo": "undo",
        "nothing": "pass",
    }[told.action]


def true_effects(told):
    a, b, n = name_of(told.a), name_of(told.b), told.amount
    return {
        "start": {name_of(name): f"becomes {value}" for name, value in told.state.items()},
        "gain": {a: f"gains {n}"},
        "lose": {a: f"loses {n}"},
        "move": {a: f"loses {n}", b: f"gains {n}"},
        "swap": {a: f"becomes {b}", b: f"becomes {a}"},
        "undo": {a: "undone"},
        "nothing": {},
    }[told.action]


def reckoned(prompt, update):
    """The reckoner's reply that says the same as an update."""
    before = re.search(r"(?m)^Before: (.*)\.$", prompt)[1]
    held = {name: int(amount) for name, amount in re.findall(r"(\w[\w ]*) has (\d+)", before)}
    sums = {name: str(amount) for name, amount in held.items()}
    for name, sign, amount in re.findall(r"(\w+) ([-+*])= (\d+)", update):
        sums[name.replace("_", " ")] += f" {sign} {amount}"
    if swapped := re.match(r"(\w+), (\w+) =", update):
        sums |= {swapped[1]: held[swapped[2]], swapped[2]: held[swapped[1]]}
    return f"After: {', '.join(f'{name} has {one}' for name, one in sums.items())}."


class Procedure:
    def __init__(self, length, story=0, *, split="dev", traps=False, level=2):
        self.name, wording, _ = story_for(split, "procedures", story)
        opening, steps = tell(SeededRandom("known", story), wording, level, length, traps=traps)
        self.told = [*opening, *steps]
        question = wording["question"].replace("<a>", steps[-1].a)
        self.prompt = "\n\n".join((*(one.text for one in self.told), question))
        self.by_text = {one.text: one for one in self.told}

    def reply(self, prompt, schema):
        """What a model that makes no mistake would say. For the answer, it repeats the values."""
        if "Before: " in prompt:
            return reckoned(prompt, true_update(self.by_text[prompt.rpartition("\n")[2]]))
        if not (told := self.by_text.get(prompt.rpartition("Now: ")[2])):
            return prompt
        if schema is None:
            return true_update(told)
        return json.dumps(dict.fromkeys(schema.get("required", ()), "same") | true_effects(told))

    def script(self, request):
        return self.reply(request.messages[-1].content, request.format)

    def wrong_steps(self, tattoo):
        """The sentences whose update, applied to the true state before, misses the true state after."""
        events = [event for event in Ledger.of(tattoo).events if event.sentence]
        names, wrong, before = list(Ledger.of(tattoo).values), [], {}

        def as_named(state):
            return {_among(names, holder): _value(value) for holder, value in state.items()}

        for event, told in zip(events, self.told, strict=False):
            after = as_named(told.state)
            if told.action == "undo":
                right = event.update.startswith("undo")
            else:
                try:
                    got = before | changes(event.update, before, "undone = 1")
                except ValueError:
                    got = {}
                right = {name: _value(value) for name, value in got.items()} == after
            wrong += [event] * (not right)
            before = after
        return wrong


def _among(names, holder):
    """The model's own name for a holder, such as `roof` or `Ana_marbles`."""
    words = set(name_words(name_of(holder)))
    fitting = [name for name in names if words <= set(name_words(name)) or set(name_words(name)) <= words]
    return fitting[0] if fitting else name_of(holder)


def _value(value):
    return " ".join(name_words(value)).removeprefix("the ") if isinstance(value, str) else value
