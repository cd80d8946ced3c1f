"""The Tattoo: the only memory that one model call hands to the next."""

import functools
import re
from collections.abc import Iterable, Mapping
from typing import Any, Literal, Self

from pydantic import ConfigDict, Field, JsonValue

from core.basics import limits
from core.basics.frozen import Frozen
from core.memory.memo import Memo

Phase = Literal["decompose", "investigate", "synthesize", "verify", "converged"]
Status = Literal["open", "supported", "refuted", "retired"]
Guidance = Literal["plan", "critique", "directive"]

_SHORT_LIST = 20
HUMAN = "human"
"""The author of what a person adds in an edit."""


class Assertion(Frozen):
    id: str = Field(pattern=r"^[A-Za-z0-9_.-]{1,24}$")
    text: str = Field(min_length=1)
    status: Status = "open"
    """`retired` is out of play without being wrong: superseded, or over the assertion cap."""
    confidence: float | None = Field(default=None, ge=0, le=1)
    author: str = HUMAN
    evidence: tuple[str, ...] = ()
    """References to passages, as `core.text.passages.Passage.ref` gives them, or names of tools."""
    note: str = ""
    """Why its status last changed."""
    pinned: bool = False
    kind: str = Field(default="note", min_length=1, max_length=40)
    """What it is to the technique that made it, such as a `vote`."""
    data: dict[str, JsonValue] = Field(default_factory=dict)
    """What techniques keep about it, each through an `AssertionData` of its own. No prompt shows this."""

    def __hash__(self) -> int:
        return hash((self.id, self.text, self.status))

    @property
    def active(self) -> bool:
        return self.status in ("open", "supported")

    @property
    def kept(self) -> bool:
        """A person wrote or pinned it, so no cap or budget may push it out."""
        return self.pinned or self.author == HUMAN

    @property
    def visible(self) -> bool:
        """Whether a prompt may show it. What a person wrote is shown even when refuted."""
        return self.active or (self.kept and self.status == "refuted")


class AssertionData(Frozen):
    """Typed fields of an assertion's `data`. Each needs a default, for an assertion that lacks it."""

    model_config = ConfigDict(extra="ignore")

    @classmethod
    def of(cls, assertion: Assertion) -> Self:
        return cls.model_validate(assertion.data)

    def stored(self) -> dict[str, JsonValue]:
        return self.model_dump(mode="json", exclude_unset=True)


class State(Frozen):
    """A technique's own variables, each with a default. No prompt shows them, and no cap evicts them."""

    @classmethod
    @functools.cache
    def key(cls) -> str:
        """Its name in the Tattoo: `OpenVotes` is `open_votes`."""
        return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", cls.__name__).lower()

    @classmethod
    def of(cls, tattoo: "Tattoo") -> Self:
        stored = tattoo.state.get(cls.key(), {})
        if isinstance(stored, Stored) and isinstance(stored.typed, cls):
            return stored.typed
        typed = cls.model_validate(stored)
        if isinstance(stored, Stored):
            stored.typed = typed
        return typed

    def edited(self, before: Self) -> Self:
        """What stands after a person has changed `before` into this. A ValueError refuses the edit."""
        return self


class Stored(dict[str, Any]):
    """A state's JSON. It remembers its typed form, as a flow asks for that several times a step."""

    def __init__(self, data: Mapping[str, Any], typed: State | None = None) -> None:
        super().__init__(data)
        self.typed = typed


def _stored(state: State, old: object) -> Stored:
    """Of a list that has only grown, only the new items are turned into JSON."""
    kept, tails = {}, {}
    if isinstance(old, Stored) and type(old.typed) is type(state):
        for name, now in state:
            was, data = getattr(old.typed, name), old.get(name)
            long = isinstance(was, tuple) and isinstance(data, list) and len(data) == len(was) > _SHORT_LIST
            if long and isinstance(now, tuple) and now[: len(was)] == was:
                kept[name], tails[name] = old[name], now[len(was) :]
    new = state.replace(**tails).model_dump(mode="json", warnings="error")
    return Stored(new | {name: start + new[name] for name, start in kept.items()}, state)


class _Indexed(tuple[Assertion, ...]):
    """Assertions with two bookmarks, so that a step need not read through a long history."""

    past: int
    """This many at the front are out of play, and no prompt shows them."""
    highest: int
    """The largest number in an id such as `a12`."""

    @classmethod
    def of(cls, assertions: tuple[Assertion, ...], past: int = 0, highest: int | None = None) -> "_Indexed":
        if isinstance(assertions, cls):
            return assertions
        indexed = cls(assertions)
        while past < len(assertions) and not assertions[past].visible:
            past += 1
        if highest is None:
            highest = max(
                (int(a.id[1:]) for a in assertions if a.id[0] == "a" and a.id[1:].isdigit()), default=0
            )
        indexed.past, indexed.highest = past, highest
        return indexed


class Tattoo(Frozen):
    goal: str = ""
    constraints: tuple[str, ...] = ()
    phase: Phase = "decompose"
    plan: str = ""
    assertions: tuple[Assertion, ...] = Field(default=(), max_length=limits.TATTOO_ASSERTIONS)
    open_questions: tuple[str, ...] = ()
    critique: str = ""
    directive: str = ""
    notes: dict[Guidance, str] = Field(default_factory=dict)
    """What a person wrote as plan, critique or directive. Roles overwrite those fields, but never this."""
    objections: tuple[str, ...] = ()
    """Why the recipe's checks refused earlier answers. Each role that works the task out is told."""
    memory: tuple[Memo, ...] = ()
    """What came before this task, oldest first. A prompt shows the part that bears on the task."""
    search_words: str = ""
    """More words to search the memory by, for a task that puts things another way."""
    state: dict[str, dict[str, Any]] = Field(default_factory=dict)
    """Each technique's `State` as JSON, under its name."""
    answer: str | None = None

    @property
    def recent(self) -> tuple[Assertion, ...]:
        """The assertions from the first that is still visible on."""
        return self.assertions[getattr(self.assertions, "past", 0) :]

    @property
    def active(self) -> list[Assertion]:
        return [assertion for assertion in self.recent if assertion.active]

    @property
    def working(self) -> list[Assertion]:
        """The assertions in play that were not retrieved."""
        return [a for a in self.active if not a.evidence]

    def keep(self, *states: State) -> Self:
        """With these in place of the states of their names."""
        new = {one.key(): _stored(one, self.state.get(one.key())) for one in states}
        return self.replace(state=self.state | new)

    def find(self, assertion_id: str) -> Assertion | None:
        return next((a for a in reversed(self.assertions) if a.id == assertion_id), None)

    def add(self, text: str, author: str, *, data: AssertionData | None = None, **fields: Any) -> Self:
        """Append an assertion under the next free id. `fields` are its others, such as `kind`."""
        old = _Indexed.of(self.assertions)
        made = Assertion(
            id=f"a{old.highest + 1}", text=text, author=author, data=data.stored() if data else {}, **fields
        )
        return self.replace(assertions=_Indexed.of((*old, made), old.past, old.highest + 1))

    def propose(self, text: str, author: str, **fields: Any) -> Self:
        """Like `add`, but saying again what is in play changes nothing."""
        if any(assertion.text == text for assertion in self.active):
            return self
        return self.add(text, author, **fields)

    def annotate(self, assertion_id: str, data: AssertionData) -> Self:
        """Set some fields of an assertion's `data`, and keep the rest."""
        assertion = self.find(assertion_id)
        return self.change(assertion_id, data=assertion.data | data.stored()) if assertion else self

    def answered(self, answer: str) -> Self:
        """With a new answer. The critique and directive were about the old one, so they go with it."""
        return self.replace(answer=answer, critique="", directive="")

    def change(self, assertion_id: str, **fields: object) -> Self:
        """Change fields of one assertion."""
        old = _Indexed.of(self.assertions)
        for at in reversed(range(len(old))):
            if old[at].id == assertion_id:
                new = (*old[:at], old[at].replace(**fields), *old[at + 1 :])
                return self.replace(assertions=_Indexed.of(new, min(at, old.past), old.highest))
        return self

    def challenge(self, assertion_id: str, reason: str) -> Self:
        """Refute an assertion on a role's word. A pinned one only records the challenge."""
        assertion = self.find(assertion_id)
        if assertion and assertion.pinned:
            return self.change(assertion_id, note=reason)
        return self.change(assertion_id, note=reason, status="refuted")

    def retire(self, assertions: Iterable[Assertion], reason: str) -> Self:
        """Take assertions out of play, except those that a person wrote or pinned."""
        tattoo = self
        for assertion in assertions:
            if not assertion.kept:
                tattoo = tattoo.change(assertion.id, status="retired", note=reason)
        return tattoo
