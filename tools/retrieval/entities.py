"""Which names and codes each sentence mentions, found by their shape and with no model."""

import functools
from collections import defaultdict
from collections.abc import Iterator, Sequence, Set

import regex

from core.protocols.task import Document
from core.text.passages import Passage, split_passages
from core.text.terms import tokenize

Key = tuple[str, ...]
"""An entity's terms, so that case, accents and a plural do not part two mentions."""

_LETTER = r"[\p{Ll}\p{Lu}\p{M}]"
_CAPITALISED = rf"\p{{Lu}}(?:{_LETTER}|\d|-(?=[\p{{Lu}}\d])|['’](?=\p{{Lu}}))*+"
_MENTION = regex.compile(
    rf"(?<!{_LETTER}|\d)(?:{_CAPITALISED}(?:\s(?:(?:van|von|de|da|del) )?{_CAPITALISED})*+"
    r"(?: \d{1,3}\b(?![.,]\d))?"
    r"|[a-z]++[-_]?\d[a-z\d]*+)|[\p{Katakana}ー]{3,}"
)
_LOWER_CASE = regex.compile(r"\b\p{Ll}+\b")
_NO_NAME = regex.compile(
    "(?i)the|an?|i|it|its|he|she|we|you|they|his|her|our|their|this|that|these|those|there|in|on|at|by|for"
    "|from|to|of|with|as|and|but|if|when|while|after|before|since|each|every|all|no|some|however|then|who"
    "|according|what|which|where|how|is|was|mrs?|ms|dr|prof|der|die|das|eine?|os?|el|la|le"
)


class Mentions:
    """Sentences and the entities in them, each way round."""

    def __init__(self, sentences: Sequence[Passage], common_words: Set[str] = frozenset()) -> None:
        self.common_words = {word for s in sentences for word in _LOWER_CASE.findall(s.text)}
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
        for match in _MENTION.finditer(text):
            words = match[0].split()
            while words and _NO_NAME.fullmatch(words[0]):
                del words[0]
            name = " ".join(words)
            # Any word has a capital at the start of a sentence; a name has one everywhere.
            common = match.start() < 3 and (name.lower() in self.common_words or name.lower() in common_words)
            if len(name) > 1 and not name.isdigit() and not common:
                yield name


def key_of(name: str) -> Key:
    return tuple(tokenize(name))


@functools.lru_cache(maxsize=4)
def mentions_in(documents: tuple[Document, ...]) -> Mentions:
    return Mentions(split_passages(documents, words=1))
