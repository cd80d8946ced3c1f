"""Which names and codes each sentence mentions, found by their shape and with no model."""

import functools
from collections import defaultdict
from collections.abc import Iterator, Sequence, Set

from core.text.document import Document
from core.text.names import find_names, lower_case_words
from core.text.passages import Passage, split_passages
from core.text.terms import tokenize

Key = tuple[str, ...]
"""An entity's terms, so that case, accents and a plural do not part two mentions."""


class Mentions:
    """Sentences and the entities in them, each way round."""

    def __init__(self, sentences: Sequence[Passage], common_words: Set[str] = frozenset()) -> None:
        self.common_words = {word for s in sentences for word in lower_case_words(s.text)}
        self.names: dict[Key, str] = {}
        self.entities: dict[Passage, list[Key]] = {}
        self.sentences: dict[Key, list[Passage]] = defaultdict(list)
        for sentence in sentences:
            found = {key_of(name): name for name in self._names_in(sentence.text, common_words)}
            self.entities[sentence] = list(found)
            for key, name in found.items():
                self.names.setdefault(key, name)
                self.sentences[key].append(sentence)

    def _names_in(self, text: str, common_words: Set[str]) -> Iterator[str]:
        for name in find_names(text, codes=True):
            word = name.text.lower()
            if not (name.opens and (word in self.common_words or word in common_words)):
                yield name.text


def key_of(name: str) -> Key:
    return tuple(tokenize(name))


@functools.lru_cache(maxsize=4)
def mentions_in(documents: tuple[Document, ...]) -> Mentions:
    return Mentions(split_passages(documents, words=1))
