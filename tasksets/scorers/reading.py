"""Finding what a reply concludes. Each kind of answer says only what a candidate looks like.

Reading prose is a guess. The patterns here only choose a clause. It gets a verdict if it keeps to the
question's words and nothing after it offers another answer. Otherwise the reply is unclear.
"""

import re
from abc import abstractmethod
from collections.abc import Callable
from itertools import islice
from typing import NamedTuple

from core.protocols.task import Score, Task
from core.text.answers import plain, stated_answer
from core.text.measure import folded, occurrences, sentences
from tasksets.scorers.base import BaseGold, right, shown, unclear
from tasksets.scorers.vocabulary import EMPTY_WORDS, content_words, new_words

Find = Callable[[str], list[str]]
"""The candidate answers in a piece of text, as they are written there."""

_CLAUSE = r"(?:(?![,;.!?:](?:\s|$)|\n|\bbut\b).){0,200}"
_CORRECTION = re.compile(
    r"(?i)(?:^|(?<=[.!?,;…—(\n])|\bbut )[ *]{0,3}(?:(?:oh|no),? )?"
    r"(?:wait|actually|oops|sorry|correction|hold on|scratch that|on (?:second thought|reflection)"
    r"|no(?=, ))\b"
    r"|\bI (?:made an? (?:\w+ )?(?:mistake|error|slip)|was wrong|slipped|mis\w+|mean)\b"
    r"|\b(?:let me|I must) (?:correct|re(?:calc|comp|do|consider|check))"
    r"|\b(?:that|this)(?: is|'s| was) (?:wrong|incorrect)"
)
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
_ASIDE = re.compile(r"(?i)\W*(?:(?:to |you can |we can )?(?:check|verify)|note|explanation|this follows)\b")
_DOUBT = re.compile(
    r"(?i)\b(?:maybe|perhaps|possibly|(?:might|could|may)(?: also)? be|unsure"
    r"|not sure|candidates|one of|also possible)\b"
)
_LABEL = re.compile(r"(?m)^[ #*>]{0,8}([^\W\d]{1,20})(?: ?\d{1,3})?\**:")
_QUESTION_LABELS = {"q", "question", "problem", "exercise", "user", "human", "instruction", "input"}
_ITEM = r" {0,4}(?:[-*•+]|\d{1,2}[.)]) +([^\n]{1,60}?)[ .,;]{0,3}\n"
_ITEMS = re.compile(rf"(?m)^(?:{_ITEM}){{2,}}")
_DIAGRAM = re.compile(r"(?s)\[asy\].{0,5000}?\[/asy\]")  # The diagrams of competition problems.
_MOST_LINES = 400
_SHORT_REPLY = 4
# A conclusion stands at one end of a reply.
_EDGE_SENTENCES = 40
_SENTENCE_CHARS = 2_000


class UnclearError(Exception):
    """Rules cannot read the reply. The message is the score's reason."""


class HedgeError(UnclearError):
    """The reply commits to no one answer, so nobody may pick one out of it."""


class Conclusion(NamedTuple):
    clause: str
    doubt: str
    """Why it may not be the reply's answer, or nothing."""


class ReadGold(BaseGold):
    """A gold whose answer has to be read out of prose."""

    def grade(self, answer: str, task: Task) -> Score:
        if answer == self.example():
            return right(f"The answer is {shown(stated_answer(answer) or answer)}, as expected.")
        own, labelled = before_next_question(answer, task.prompt)
        score = self._graded(own, task)
        if own == answer or (labelled and not (score.unclear and score.leaning is None)):
            return score
        # Without a label, the question may as well be the writer's own doubt.
        whole = self._graded(answer, task)
        if score.unclear or whole.unclear or whole.value == score.value:
            return whole
        return unclear(f"The reply asks a question and then answers anew. Expected {shown(self.example())}.")

    def _graded(self, answer: str, task: Task) -> Score:
        try:
            return self.read(answer, task)
        except UnclearError as reason:
            return unclear(f"{reason} Expected {shown(self.example())}.")

    def hedges(self, answer: str, task: Task) -> bool:
        try:
            self.read(answer, task)
        except UnclearError as reason:
            return isinstance(reason, HedgeError)
        return False

    @abstractmethod
    def read(self, answer: str, task: Task) -> Score:
        """Raises UnclearError."""

    @property
    def form(self) -> str:
        """What an answer looks like, for a model that picks it out of a reply. It gives nothing away."""
        return "the few words of the reply that name it"

    def offers(self, picked: str, answer: str, task: Task) -> bool:
        """Whether what a model picked out of a reply is in it, and so is not the model's own solution."""
        return set(re.findall(r"[^\W_]+", folded(picked))) - EMPTY_WORDS <= set(
            re.findall(r"[^\W_]+", folded(answer))
        )


def before_next_question(reply: str, prompt: str) -> tuple[str, bool]:
    """The reply up to a question that it invents, and whether that has a label such as `Question:`."""
    labels = {folded(label) for label in _LABEL.findall(prompt.rstrip().rpartition("\n")[0])}
    labels = (labels | _QUESTION_LABELS) - {"answer", "a"}
    given = set(re.findall(r"\d+", prompt))
    for line in islice(re.finditer(r"(?m)^.+", reply), _MOST_LINES):
        label = _LABEL.match(line[0])
        labelled = bool(label and folded(label[1]) in labels)
        if not (labelled or "?" in line[0]):
            continue
        head, asked = reply[: line.start()], reply[line.start() + (label.end() if label else 0) :]
        if not re.search(r"\w", head):
            break  # A reply that opens with a question goes on by question and answer.
        asked, before = asked[:_SENTENCE_CHARS].strip().partition("\n")[0], head[-_SENTENCE_CHARS:]
        figures = [one for one in re.findall(r"\d+", asked) if not occurrences(one, before)]
        if new_words(" ".join(new_words(asked, prompt)), before) or not given.issuperset(figures):
            return head, labelled
    return reply, False


def as_one_list(reply: str) -> str:
    """With short items that stand on lines of their own joined by commas."""
    return _ITEMS.sub(lambda run: ", ".join(re.findall(rf"(?m)^{_ITEM}", run[0])) + ".\n", reply + "\n")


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
                raise HedgeError("The reply takes its answer back.")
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
        if find(text[: correction.start()][-_SENTENCE_CHARS:]):
            raise (HedgeError if _REJECTED.search(rest) else UnclearError)(
                "The reply may take its answer back."
            )
    return text


def conclusion(reply: str, prompt: str, find: Find, *, working: bool = False) -> Conclusion:
    """The words in which a reply gives its answer, with any alternatives. Raises UnclearError.

    With `working`, candidates may be steps on the way, so a later one replaces an earlier one.
    """
    text = _last_word(reply, find)
    stated = stated_answer(text)
    places: list[str] = []
    doubted: list[str] = []
    later: list[str] = []
    listing = False
    for part in _parts(stated or text):
        clauses = _asserted(part, prompt, find)
        bare = bool(clauses) and "=" not in part and _is_bare(part, find)
        if places and (_AFTERTHOUGHT.match(part) or (listing and bare)):
            places[-1] += f" or {part}"
            part, clauses = places[-1], places[-1:]
        else:
            (later if places and (stated or _ASIDE.match(part)) else places).extend(clauses)
        if (doubt := _DOUBT.search(part)) and not occurrences(doubt[0], prompt):
            doubted += clauses
        listing = bare
    if not places:
        raise UnclearError("No answer can be read from the reply.")
    chosen = _choose(places, prompt, find, working)
    if chosen in doubted or places[-1] in doubted:
        raise HedgeError("The reply hedges.")
    later[:0] = places[places.index(chosen) + 1 :] if chosen in places else []
    for part in _parts(_after(stated, text) if stated else ""):
        later += _asserted(part, prompt, find)
    chosen = _without_reason(chosen, find)
    if later and _contradicts(_without_reason(later[-1], find), chosen, prompt, find, working):
        return Conclusion(chosen, "The reply gives one answer and then another.")
    return Conclusion(chosen, "")


def _after(stated: str, text: str) -> str:
    """The prose after the last place where the stated answer stands whole, and not as the 9 of 196."""
    *before, rest = re.split(rf"(?<!\w){re.escape(stated)}(?!\w)", _DIAGRAM.sub("", text))
    return rest if before else ""


def _parts(text: str) -> list[str]:
    parts = [part[-_SENTENCE_CHARS:] for part in sentences(plain(text, exact=True))] if text.strip() else []
    parts[_EDGE_SENTENCES:-_EDGE_SENTENCES] = []
    return parts


def _contradicts(ending: str, chosen: str, prompt: str, find: Find, working: bool) -> bool:
    """Whether the last candidate of a reply is another, and nothing says that it is of something else."""
    last = "".join(find(ending)[-1:])
    if not last or last in find(chosen):
        return False
    if not working:
        return not new_words(_words_around(re.split(r", (?=it\b)", ending)[-1], find), prompt)
    # A sentence that runs on long after its last number does not give that as a result.
    rest = ending.rpartition(last)[2].split()
    return len(rest) <= 10 and _is_new(last, prompt, find) and not new_words(" ".join(rest[:2]), prompt)


def strays(words: str, prompt: str) -> str:
    """A doubt, if the words around an answer say something of their own, which may turn its sense."""
    found = new_words(words, prompt)
    return f"Rules cannot tell what {shown(' '.join(found[:5]))} does to it." if found else ""


def verdict(
    matches: list[bool | None], given: list[str], expected: str, clause: str = "", doubt: str = ""
) -> Score:
    """From whether each candidate of a conclusion is the gold, where None means that this cannot be told."""
    offered, passes = shown(", ".join(dict.fromkeys(given))), bool(matches) and all(matches)
    if not passes and len(set(given)) > 1:
        said = set(filter(str.isalpha, content_words(clause))) - set(content_words(" ".join(given)))
        hedges = not said or re.search(r"(?i)\b(?:or|between|both)\b", clause)
        raise (HedgeError if hedges else UnclearError)(f"The reply offers several answers: {offered}.")
    if not matches or None in matches:
        raise UnclearError(f"The answer {offered} is open to more than one reading, or to none.")
    if doubt:
        reason = f"The answer may be {offered}. {doubt} Expected {shown(expected)}."
        return unclear(reason).replace(leaning=float(passes))
    outcome = ", as expected" if passes else f"; expected {shown(expected)}"
    return Score(value=passes, reason=f"The answer is {offered}{outcome}.")
