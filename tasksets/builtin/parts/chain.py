"""Long documents: a chain of facts, with near misses and decoy chains, scattered through filler."""

import re
import tomllib
from collections.abc import Callable, Sequence
from functools import reduce
from importlib.resources import files
from typing import Any, NamedTuple

from core.text.document import Document
from tasksets.builtin.parts import names
from tasksets.builtin.parts.cases import number_case, text_case
from tasksets.builtin.parts.filler import fresh, prose
from tasksets.builtin.parts.seeded_random import SeededRandom
from tasksets.builtin.parts.template import Build, Level, Maker, interleave
from tasksets.case import Case

SIZES = (3_000, 10_000, 20_000)
HOPS = {1: "needle", 2: "2-hop", 3: "3-hop"}
DECOYS: dict[Level, int] = {1: 1, 2: 3, 3: 6}
MENTIONS = (
    "The name {} turns up several times in the county newspaper.",
    "A box of papers marked {} is still waiting to be catalogued.",
    "Older residents have plenty to say when the name {} comes up.",
    "The index of the parish magazine has a short entry for {}.",
)
_EITHER = re.compile(r"<(.*)\|(.*)>")

Draw = Callable[[SeededRandom], str]


class Link(NamedTuple):
    """One fact that leads from `{a}` to `{b}`."""

    fact: str
    near_miss: str
    """Much like the fact, and about the same `{a}`, but another relation."""
    asked: str
    """`{b}` described in other words than the fact's. In the last link, the question."""
    target: Draw


def _draw(kind: str | list[int]) -> Draw:
    return getattr(names, kind) if isinstance(kind, str) else lambda rng: str(rng.between(*kind))


def _link(text: str, asked: str, target: str | list[int]) -> Link:
    return Link(_EITHER.sub(r"\1", text), _EITHER.sub(r"\2", text), asked, _draw(target))


def long_documents(package: str) -> Maker:
    """From the chains in the package's longdoc.toml."""
    chains = tomllib.loads(files(package).joinpath("longdoc.toml").read_text("utf-8"))

    def template(name: str, size: int, hops: int) -> Build:
        def build(rng: SeededRandom, level: Level) -> Case:
            return _build(chains[name], size, hops, rng, level)

        build.__name__ = name
        return build

    kinds = {f"{size // 1000}k/{label}": (size, hops) for size in SIZES for hops, label in HOPS.items()}
    return interleave(**{kind: [template(name, *kinds[kind]) for name in chains] for kind in kinds})


def _build(chain: dict[str, Any], size: int, hops: int, rng: SeededRandom, level: Level) -> Case:
    whole = [_link(*link) for link in chain["links"]]
    links, draws = whole[-hops:], [_draw(chain["start"]), *(link.target for link in whole)][-hops - 1 :]
    taken: set[str] = set()
    cast = _cast(rng, draws, taken)
    gold = _facts(links, cast)

    others = [rng.pick(MENTIONS).format(name) for name in cast[:-1]]
    rivals = []
    for step, link in enumerate(links):
        # A near miss leads on to an answer of its own, so that a wrong turn is not a dead end.
        stray = _cast(rng, draws[step + 1 :], taken)
        others += [link.near_miss.format(a=cast[step], b=stray[0]), *_facts(links[step + 1 :], stray)]
        rivals.append(stray[-1])
    for _ in range(DECOYS[level]):
        decoy = _cast(rng, draws, taken)
        others += _facts(links, decoy)
        rivals.append(decoy[-1])

    asked = reduce(lambda inner, link: link.asked.format(a=inner), links, cast[0])
    question, answer = f"According to the document, {asked}", cast[-1]
    named = text_case(f"{question} Answer with the full name.", answer, rivals)
    case = number_case(question, int(answer)) if answer.isdigit() else named
    document = Document(name="chronicle.txt", text=_scatter(rng, gold + others, size, taken))
    return case.replace(task=case.task.replace(documents=(document,)), gold_passages=tuple(gold))


def _cast(rng: SeededRandom, draws: Sequence[Draw], taken: set[str]) -> list[str]:
    cast = []
    for draw in draws:
        cast.append(fresh(rng, draw, taken))
        taken.add(cast[-1])
    return cast


def _facts(links: Sequence[Link], cast: Sequence[str]) -> list[str]:
    return [link.fact.format(a=cast[step], b=cast[step + 1]) for step, link in enumerate(links)]


def _scatter(rng: SeededRandom, sentences: list[str], size: int, taken: set[str]) -> str:
    """Filler of about `size` words, with each sentence in a paragraph of its own."""
    paragraphs = prose(rng, size - len(" ".join(sentences).split()), taken)
    for host, sentence in zip(rng.sample(paragraphs, len(sentences)), sentences, strict=True):
        host.insert(rng.between(1, len(host)), sentence)
    return "\n\n".join(" ".join(lines) for lines in paragraphs)
