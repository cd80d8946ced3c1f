"""The Tattoo: the only memory that one model call hands to the next."""

from collections.abc import Iterable
from typing import Literal, Self

from pydantic import Field

from core.basics import limits
from core.basics.frozen import Frozen

Phase = Literal["decompose", "investigate", "synthesize", "verify", "converged"]
Status = Literal["open", "supported", "refuted", "retired"]
Guidance = Literal["plan", "critique", "directive"]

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

    @property
    def leads(self) -> list[Assertion]:
        """Retrieved sentences that no role has yet kept or dropped."""
        return [a for a in self.recent if a.status == "open" and a.evidence]

    def find(self, assertion_id: str) -> Assertion | None:
        return next((a for a in reversed(self.assertions) if a.id == assertion_id), None)

    def add(self, text: str, author: str, *, evidence: Iterable[str] = (), status: Status = "open") -> Self:
        """Append an assertion under the next free id."""
        old = _Indexed.of(self.assertions)
        made = Assertion(
            id=f"a{old.highest + 1}", text=text, author=author, evidence=tuple(evidence), status=status
        )
        return self.replace(assertions=_Indexed.of((*old, made), old.past, old.highest + 1))

    def propose(
        self, text: str, author: str, *, evidence: Iterable[str] = (), status: Status = "open"
    ) -> Self:
        """Like `add`, but saying again what is in play changes nothing."""
        if any(assertion.text == text for assertion in self.active):
            return self
        return self.add(text, author, evidence=evidence, status=status)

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
