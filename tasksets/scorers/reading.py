"""Finding what a reply concludes. Each kind of answer says only what a candidate looks like.

Reading prose is a guess. Where it is in doubt the reply is unclear, which a judge or the user can decide.
"""

import re
from abc import abstractmethod
from collections.abc import Callable

from core.protocols.task import Score, Task
from core.text.answers import plain, stated_answer
from core.text.measure import folded, occurrences, sentences
from tasksets.scorers.base import BaseGold, shown, unclear

Find = Callable[[str], list[str]]
"""The candidate answers in a piece of text, as they are written there."""

_EMPTY_WORDS = (
    "a an the this that these those it its they their them there here he she his her i my me we you your s "
    "t d ll is are was were be been am has have had do does did will would must should can of in on at to "
    "by for from with as into and or but so also then than which what who whom when where how why both all "
    "only just not well sure yes ok okay clearly course indeed definitely certainly simply exactly about "
    "actually really therefore thus hence answer final correct right best result option choice pick choose "
    "select go think believe say called known named fits edit hmm let "
)
EMPTY_WORDS = frozenset(_EMPTY_WORDS.split())
_CLAUSE = r"(?:(?![,;.!?:](?:\s|$)|\n|\bbut\b).){0,200}"
_CORRECTION = re.compile(
    r"(?i)(?:^|(?<=[.!?,;…—(\n])|\bbut )[ *]{0,3}(?:(?:oh|no),? )?"
    r"(?:wait|actually|oops|sorry|correction|hold on|scratch that|on (?:second thought|reflection)"
    r"|no(?=, ))\b"
    r"|\bI (?:made an? (?:\w+ )?(?:mistake|error|slip)|was wrong|slipped|mis\w+|mean)\b"
    r"|\b(?:let me|I must) (?:correct|re(?:calc|comp|do|consider|check))"
    r"|\b(?:that|this)(?: is|'s| was) (?:wrong|incorrect)"
)
_RETRACTION = re.compile(r"(?i)\b(?:wrong|incorrect|mistake|error|slip|not right)")
# What others say, or the writer once thought.
_REPORTED = re.compile(
    r"(?i)\b(?:(?:many|some|people|one|you|others|often|commonly)(?:'d)?(?: \w+){0,2} "
    r"(?:say|said|think|thought|believe|assume|guess|expect)\w*|tempt\w+|misconception|at first"
    r"|I (?:\w+ )?(?:thought|considered)"
    rf"|first (?:thought|try|guess|attempt)|(?:don't|do not) (?:think|believe)|I (?:doubt|wish))\b{_CLAUSE}"
)
# A denial reaches to the end of its clause, or to the verb of "those who did not come are 12".
_DENIED = re.compile(
    r"(?i)(?:\b(?:not|never|cannot|neither|nor|rather than|instead of|(?:anything|all) but|other than"
    r"|except|unlike"
    r"|(?:rules?|ruling) out|eliminat\w+)\b|n't|≠|\\neq?\b"
    r"|!=)(?:(?![,;:](?:\s|$)|=|\b(?:is|are|was|but|so)\b).){0,200}"
)
_REJECTED = re.compile(r"(?i)\b(?:wrong|incorrect|ruled out|not (?:the (?:\w+ )?answer|right|correct|it)\b)")
_DENIED_SUBJECT = re.compile(r"(?i)\b(?:(?:is|are|was|does|do|can) ?(?:not|n't)|has no|have no)\b")
# "The trout is not a mammal" answers "Which is not a mammal?".
_ASKS_DENIAL = re.compile(r"(?i)\b(?:not|never|except|incorrect)\b|n't")
_PLURAL = re.compile(r"\b(?:are|do|have)\b")
_TURN = re.compile(r"(?i)(?<!anything)(?<!all)(?:;| but| whereas| while|, yet|, however|,(?= so\b)) ")
_REASON = re.compile(r"(?i)\b(?:because|since|although|though|as (?:it|they)|(?<=, )as)\b(?:(?!, ).){0,200}")
_CONCLUDES = re.compile(
    r"(?i)\W*(?:so|therefore|thus|hence|finally|overall|in (?:total|all|conclusion)|that leaves)\b"
)
_AFTERTHOUGHT = re.compile(r"(?i)\W*(?:or|maybe|perhaps|alternatively)\b")
_ASIDE = re.compile(
    r"(?i)\W*(?:(?:to |you can |we can )?(?:check|verify)|note|explanation"
    r"|this follows|for (?:comparison|example))\b"
)
_DOUBT = re.compile(
    r"(?i)\b(?:maybe|perhaps|possibly|(?:might|could|may)(?: also)? be|unsure"
    r"|not sure|candidates|one of|also possible)\b"
)
_SHORT_REPLY = 4
# A conclusion stands at one end of a reply.
_EDGE_SENTENCES = 40
_SENTENCE_CHARS = 2_000


class UnclearError(Exception):
    """The reply hedges or cannot be read. The message is the score's reason."""


class ReadGold(BaseGold):
    """A gold whose answer has to be read out of prose."""

    def grade(self, answer: str, task: Task) -> Score:
        try:
            return self.read(answer, task)
        except UnclearError as reason:
            return unclear(f"{reason} Expected {shown(self.example())}.")

    @abstractmethod
    def read(self, answer: str, task: Task) -> Score:
        """Raises UnclearError."""


def content_words(text: str) -> list[str]:
    """The words that carry meaning, cut short so that most forms of one word are equal."""
    return [
        word.removesuffix("s")[:5] for word in re.findall(r"\w+", folded(text)) if word not in EMPTY_WORDS
    ]


def _words_around(clause: str, find: Find) -> str:
    for candidate in sorted(set(find(clause)), key=len, reverse=True):
        clause = re.sub(rf"(?<!\w){re.escape(candidate)}(?!\w)", " ", clause)
    return clause


def _is_bare(clause: str, find: Find) -> bool:
    return not re.search(r"[\w=]", _words_around(clause, find))


def _is_new(clause: str, prompt: str, find: Find) -> bool:
    return not all(occurrences(candidate, prompt) for candidate in find(clause)[:_SHORT_REPLY])


def _without_reason(clause: str, find: Find) -> str:
    """A reason runs to the end of its clause, or to a comma if the answer is yet to come."""
    return next(filter(find, (_REASON.split(clause)[0], _REASON.sub("", clause))), clause)


def _asserted(sentence: str, prompt: str, find: Find) -> list[str]:
    """The clauses of a sentence that put a candidate forward, without what they deny or give as a reason."""
    asks_denial = _ASKS_DENIAL.search(prompt)
    clauses: list[str] = []
    for clause in _TURN.split(sentence):
        # "Yes, but it is not prime" takes its answer back, as it says nothing besides.
        if clauses and f" but {clause}" in sentence and not find(clause):
            said = set(content_words(clause.replace("n't", "")))
            if _REJECTED.search(clause) or said <= set(content_words(prompt)):
                raise UnclearError("The reply takes its answer back.")
        # A sum shows that the clause is working, so it stays until one clause is chosen.
        clause = clause if "=" in clause else _without_reason(clause, find)
        rejection = _REJECTED.search(clause) or (not asks_denial and _DENIED_SUBJECT.search(clause))
        if rejection and not (asks_denial and occurrences(rejection[0], prompt)):
            *kept, _subject = re.split(r"(?<=[,:]) | (?=and \w+ )", clause[: rejection.start()])
            # In "B, C and D are not", the whole list is the subject.
            kept = [piece for piece in kept if not (_PLURAL.search(clause) and _is_bare(piece, find))]
            clause = " ".join(kept) + _DENIED.sub("", " not " + clause[rejection.end() :])
        if find(clause := _DENIED.sub("", clause).strip(" ,")):
            clauses.append(clause)
    return clauses


def _standing(clause: str, asked: set[str], prompt: str, find: Find) -> tuple[bool, bool, int]:
    """How much a clause looks like the answer: it is bare, tells something new, and keeps to the question."""
    words = set(content_words(_words_around(clause, find)))
    return not words, _is_new(clause, prompt, find), len(words & asked) - len(words - asked)


def _choose(places: list[str], prompt: str, find: Find, working: bool) -> str:
    """A reply ends with its answer, or opens with it and then explains."""
    first, last = places[0], places[-1]
    if len(places) == 1 or _CONCLUDES.match(last):
        return last
    asked = set(content_words(prompt))
    opening, closing = (_standing(place, asked, prompt, find) for place in (first, last))
    if _CONCLUDES.match(places[-2]) and not (closing[0] or closing[1]):
        return places[-2]
    if working and ("=" in last or ("=" in first and closing[1])):
        return last
    if opening > closing and (opening[0] or len(places) <= _SHORT_REPLY):
        return first
    return f"{first}, {last}" if opening == closing and not working else last


def _last_word(reply: str, find: Find) -> str:
    """The reply without what it only reports, and from its last correction on."""
    text = _REPORTED.sub("", reply.replace("’", "'"))
    for correction in reversed(list(_CORRECTION.finditer(text))[-_SHORT_REPLY:]):
        rest = text[correction.start() :]
        if find(plain(text[correction.end() :][:_SENTENCE_CHARS], exact=True)):
            return rest if correction[0].strip().lower().startswith("no") else text[correction.end() :]
        if _RETRACTION.search(rest) and correction.start():
            raise UnclearError("The reply takes its answer back.")
    return text


def conclusion(reply: str, prompt: str, find: Find, *, working: bool = False) -> str:
    """The words in which a reply gives its answer, with any alternatives. Raises UnclearError.

    With `working`, candidates may be steps on the way, so a later one replaces an earlier one.
    """
    text = _last_word(reply, find)
    stated = stated_answer(text)
    parts = [part[-_SENTENCE_CHARS:] for part in sentences(plain(stated or text, exact=True))]
    parts[_EDGE_SENTENCES:-_EDGE_SENTENCES] = []
    places: list[str] = []
    doubted: list[str] = []
    listing = False
    for part in parts:
        clauses = _asserted(part, prompt, find)
        bare = bool(clauses) and "=" not in part and _is_bare(part, find)
        if places and (_AFTERTHOUGHT.match(part) or (listing and bare)):
            places[-1] += f" or {part}"
            part, clauses = places[-1], places[-1:]
        elif not (places and (stated or _ASIDE.match(part))):
            places += clauses
        if (doubt := _DOUBT.search(part)) and not occurrences(doubt[0], prompt):
            doubted += clauses
        listing = bare
    if not places:
        raise UnclearError("No answer can be read from the reply.")
    chosen = _choose(places, prompt, find, working)
    if chosen in doubted or places[-1] in doubted:
        raise UnclearError("The reply hedges.")
    if _contradicted(chosen, text, prompt, find):
        raise UnclearError("The reply gives one answer and then another.")
    return _without_reason(chosen, find)


def _contradicted(chosen: str, text: str, prompt: str, find: Find) -> bool:
    """A closing "It is 96" stands against whatever came before it, a marked answer included."""
    last = "".join(sentences(plain(text[-_SENTENCE_CHARS:], exact=True))[-1:])
    for ending in [] if stated_answer(last) else _asserted(last, prompt, find)[-1:]:
        around = _words_around(ending, find)
        said = set(content_words(around))
        if re.search(r"\b(?:is|be|s)\W*$", around) and said <= set(content_words(prompt)):
            return _is_new(ending, prompt, find) and not set(find(ending)) & set(find(chosen))
    return False


def verdict(matches: list[bool | None], given: list[str], expected: str) -> Score:
    """From whether each candidate of a conclusion is the gold, where None means that this cannot be told."""
    offered = shown(", ".join(dict.fromkeys(given)))
    if matches and all(matches):
        return Score(value=1, reason=f"The answer is {offered}, as expected.")
    if len(set(given)) > 1:
        raise UnclearError(f"The reply offers several answers: {offered}.")
    if not matches or None in matches:
        raise UnclearError(f"The answer {offered} is open to more than one reading, or to none.")
    return Score(value=0, reason=f"The answer is {offered}; expected {shown(expected)}.")
