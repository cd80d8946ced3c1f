"""Naming everyone who did one thing, in a chronicle where as many others only came near to doing it."""

from core.protocols.task import Task
from core.text.document import Document
from tasksets.builtin.long.wording import sentence, story_for
from tasksets.builtin.parts import filler, names
from tasksets.builtin.parts.cases import new_case
from tasksets.builtin.parts.seeded_random import SeededRandom
from tasksets.case import Case
from tasksets.scorers import KeywordsGold

_PEOPLE = {1: 5, 2: 10, 3: 15}


def make(rng: SeededRandom, split: str, lap: int, level: int, length: int) -> Case:
    name, story, _ = story_for(split, "listing", lap)
    count = _PEOPLE[level]
    people = names.people(rng, 2 * count)
    wanted, decoys = people[:count], people[count:]
    facts = [
        sentence(
            rng,
            rng.pick(story["did" if person in wanted else "did_not"]),
            {"a": person, "town": names.town(rng), "year": rng.between(1840, 1990)},
        )
        for person in people
    ]
    paragraphs: list[list[str]] = []
    words = sum(len(fact.split()) for fact in facts)
    while words < length or not paragraphs:
        paragraphs.append(filler.paragraph(rng, people))
        words += sum(len(one.split()) for one in paragraphs[-1])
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
    task = Task(
        prompt=f"{sentence(rng, story['question'], {})} Give their full names.", documents=(document,)
    )
    return new_case(task, gold).replace(template=name, gold_passages=tuple(facts[:count]))
