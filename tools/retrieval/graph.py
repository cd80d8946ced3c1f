"""The `graph` tool. Two entities are related where one sentence or assertion mentions both."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from pydantic import Field, JsonValue

from core.basics.errors import ToolError
from core.protocols.tool import ToolContext, ToolResult
from core.text.passages import Passage
from core.text.strings import shorten
from tools.base import Arguments, FunctionTool
from tools.retrieval.bm25_search import INDEX_SECONDS, cited, passage_json
from tools.retrieval.entities import Key, Mentions, key_of, mentions_in

_MOST_PATHS = 4
_MOST_REACHED = 200


class Walk(Arguments):
    entity: str = Field(max_length=300)
    target: str = Field(default="", max_length=300, description="a second name, to find the link to it")
    hops: int = Field(default=3, ge=1, le=6)


@dataclass(frozen=True)
class _Path:
    entities: tuple[Key, ...]
    passages: tuple[Passage, ...] = ()


class _Graph:
    """The documents' mentions, which are cached, with the Tattoo's laid over them."""

    def __init__(self, context: ToolContext) -> None:
        documents = mentions_in(context.task.documents)
        claims = [Passage(a.id, "tattoo", 0, len(a.text), a.text) for a in context.tattoo.active]
        self._layers = (documents, Mentions(claims, documents.common_words))
        self.names = self._layers[1].names | documents.names

    def find(self, name: str) -> list[Key]:
        """The entity so named, or else those with the name as a part, or else those named within it."""
        key = key_of(name)
        if key in self.names:
            return [key]
        terms = set(key)
        found = [known for known in self.names if terms and terms <= set(known)]
        if found := found or [known for known in self.names if terms >= set(known)]:
            return sorted(found, key=self._mentions)
        if not self.names:
            raise ToolError("No document or assertion mentions a name or a code.", "Use another tool.")
        common = ", ".join(self.names[key] for key in sorted(self.names, key=self._mentions)[:-6:-1])
        raise ToolError(f"Nothing mentions '{shorten(name, 60)}'.", f"Give one name, such as: {common}")

    def walk(self, starts: Sequence[Key], hops: int) -> Iterator[_Path]:
        """A shortest path to each entity in reach. Rare entities go first, as they say the most."""
        seen = set(starts)
        read: set[Passage] = set()
        level = [_Path((start,)) for start in starts]
        for _ in range(hops):
            reached = []
            for path in level:
                for passage, entities in self._links(path.entities[-1], read):
                    fresh = [entity for entity in entities if entity not in seen]
                    seen.update(fresh)
                    reached += [_Path((*path.entities, e), (*path.passages, passage)) for e in fresh]
            level = sorted(reached, key=lambda path: self._mentions(path.entities[-1]))
            yield from level

    def last_word(self, path: _Path) -> _Path:
        """The path, with a sentence about its last entity alone: a chain often ends in a plain fact."""
        links = self._links(path.entities[-1], set(path.passages))
        fact = next((passage for passage, entities in links if len(entities) == 1), None)
        return _Path(path.entities, (*path.passages, fact)) if fact else path

    def _links(self, entity: Key, read: set[Passage]) -> Iterator[tuple[Passage, list[Key]]]:
        for layer in self._layers:
            for passage in layer.sentences.get(entity, ()):
                if passage not in read:
                    read.add(passage)
                    yield passage, layer.entities[passage]

    def _mentions(self, entity: Key) -> int:
        return sum(len(layer.sentences.get(entity, ())) for layer in self._layers)


def _follow(arguments: Walk, context: ToolContext) -> ToolResult:
    graph = _Graph(context)
    starts = graph.find(arguments.entity)
    reached = graph.walk(starts, arguments.hops)
    targets: set[Key] = set()
    # A small model fills `target` with what it is looking for, which is no name. The walk still helps it.
    with contextlib.suppress(ToolError):
        targets.update(graph.find(arguments.target) if arguments.target.strip() else ())
    if targets:
        paths = list(islice((path for path in reached if path.entities[-1] in targets), _MOST_PATHS))
    else:
        ends = _longest(list(islice(reached, _MOST_REACHED))) or [_Path((starts[0],))]
        paths = [path for path in map(graph.last_word, ends) if path.passages]
    passages = dict.fromkeys(passage for path in paths for passage in path.passages)
    chains = [" > ".join(graph.names[entity] for entity in path.entities) for path in paths]
    data: list[JsonValue] = [
        {
            "entities": [graph.names[entity] for entity in path.entities],
            "passages": [passage_json(passage) for passage in path.passages],
        }
        for path in paths
    ]
    text = "\n".join([*chains, cited(passages)]) if paths else f"No link within {arguments.hops} hops."
    return ToolResult(data, text, tuple(passage.ref for passage in passages))


def _longest(paths: Sequence[_Path]) -> list[_Path]:
    """The first few paths that are not the beginning of another, with each first hop served in turn."""
    beginnings = {path.passages[:-1] for path in paths}
    branches: dict[Passage, dict[tuple[Passage, ...], _Path]] = {}
    for path in paths:
        if path.passages not in beginnings:
            branches.setdefault(path.passages[0], {}).setdefault(path.passages, path)
    ranked = [(turn, path) for branch in branches.values() for turn, path in enumerate(branch.values())]
    return [path for _, path in sorted(ranked, key=lambda entry: entry[0])[:_MOST_PATHS]]


GRAPH = FunctionTool(
    "graph",
    "Follow the links from one name to other names in the documents.",
    Walk,
    _follow,
    {"entity": "Harbour Bridge"},
    seconds=INDEX_SECONDS,
)
