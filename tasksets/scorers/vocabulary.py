"""The words that a conclusion may hold besides the question's own.

This lists what is harmless, not what is harmful. So a gap in it makes a reply unclear, and never passes one.
"""

import re
from functools import lru_cache

from core.text.measure import folded
from core.text.units import unit_named

_EMPTY = """
    a an the this that these those it its they their them there here he she his her i my me we you
    your s t d ll is are was were be been am has have had do does did will would must should can of
    in on at to by for from with as into and or but so also then than which what who whom when where
    how why both all only just not well sure yes ok okay clearly course indeed definitely certainly
    surely simply exactly about actually really therefore thus hence answer final correct right best
    result option choice pick choose select go think believe say called known named fits edit hmm
    let
"""
_NEUTRAL = """
    total sum product quotient value number amount solution probability chance percentage average
    count unit equal equals give gives giving get gets got make makes made come comes take takes
    need hold holds cost costs pay pays weigh weighs altogether overall now left remain remains
    remaining each every per square cubic approximately roughly him us our however finally
    conclusion short better show shows point points goes gave after distance length root derivative
    dividing multiplying adding subtracting city uhr ca wo leaves category label classification
    sentiment verdict output date time day name word list sorted order sort simplifies expands
    expanding factors sqrt pi sin cos tan log ln inf text monday tuesday wednesday thursday friday
    saturday sunday das der die es ist sind ergebnis antwort ergibt beträgt lautet le la est sont il
    ce résultat réponse el son resultado respuesta resposta risultato risposta het antwoord 정답은 답은
    입니다 答案是 答えは です
"""
EMPTY_WORDS = frozenset(_EMPTY.split())
_HARMLESS = EMPTY_WORDS | set(_NEUTRAL.split())


def _root(word: str) -> str:
    return re.sub(r"(?<=...)(?:ing|e[sd]?|s)$", "", word)[:6]


def content_words(text: str) -> list[str]:
    """The words that carry meaning, cut short so that most forms of one word are equal."""
    return [_root(word) for word in re.findall(r"\w+", folded(text)) if word not in EMPTY_WORDS]


def new_words(text: str, prompt: str) -> list[str]:
    """The words of a text that are neither the prompt's, nor harmless, nor units or mathematics."""
    known, counts = _roots(prompt), re.search(r"\d", text)
    words = re.findall(r"(?<![^\W\d_])(?<![\\\d])[^\W\d_]{2,}", re.sub(r"\b\w+n't", "", folded(text)))
    return [
        word
        for word in words
        if not (word in _HARMLESS or (word[:-1] in _HARMLESS and word[-1] == "s") or _root(word) in known)
        and not (counts and unit_named(word))
    ]


@lru_cache(maxsize=64)
def _roots(prompt: str) -> frozenset[str]:
    return frozenset(map(_root, re.findall(r"[^\W\d_]+", folded(prompt))))


def question_of(prompt: str) -> str:
    """The sentences that ask something, or else the whole prompt."""
    return " ".join(re.findall(r"[^.?!\n]{1,300}\?", prompt[-4_000:])) or prompt


def is_about_another(clause: str, prompt: str) -> bool:
    """Whether a clause opens with one of the prompt's names, and the question with another."""
    names = {word for word in re.findall(r"\b[A-Z][a-z]+", prompt) if word.lower() not in _HARMLESS}
    said, asked = (
        [word for word in re.findall(r"\w+", text) if word in names][:1]
        for text in (clause, question_of(prompt))
    )
    return bool(said and asked) and said != asked
