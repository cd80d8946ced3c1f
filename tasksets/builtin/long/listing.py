"""Naming everyone who did one thing, in a chronicle where as many others only came near to doing it."""

from core.protocols.task import Task
from core.text.document import Document
from tasksets.builtin.long.wording import sentence, story_for
from tasksets.builtin.parts import filler, names
from tasksets.builtin.parts.seeded_random import SeededRandom
from tasksets.case import Case
from tasksets.scorers import KeywordsGold

_PEOPLE = {1: 5, 2: 10, 3: 15}


def make(rng: SeededRandom, split: str, lap: int, level: int, length: int) -> Case:
    name, story, _ = story_for(split, "listing", lap)
    count = _PEOPLE[level]
    people = names.people(rng, 2 * count)
    wanted, decoys = people[:count], people[count:]
    facts = []
    for person in people:
        wording = rng.pick(story["did" if person in wanted else "did_not"])
        slots = {"a": person, "town": names.town(rng), "year": rng.between(1840, 1990)}
        facts.append(sentence(rng, wording, slots))
    paragraphs = filler.prose(rng, length - len(" ".join(facts).split()), people)
    for fact in facts:
        paragraph = rng.pick(paragraphs)
        paragraph.insert(rng.between(1, len(paragraph)), fact)
    gold = KeywordsGold(
        groups=tuple((person,) for person in wanted),
        # The score is recall, so without this a list of every name would get full marks.
        negative_patterns=(rf"(?s)\A{''.join(f'(?=.*?{person})' for person in decoys)}",),
        reference=", ".join(wanted),
    )
    document = Document(name="chronicle.txt", text="\n\n".join(map(" ".join, paragraphs)))
    prompt = f"{sentence(rng, story['question'], {})} Give their full names."
    task = Task(prompt=prompt, documents=(document,))
    return Case(task=task, gold=gold, template=name, gold_passages=tuple(facts[:count]))
