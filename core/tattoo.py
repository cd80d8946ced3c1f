"""The Tattoo: the only memory that one model call hands to the next."""

from collections.abc import Iterable
from typing import Literal, Self

from pydantic import Field

from core import limits
from core.frozen import Frozen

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
    """References to passages, as `core.passages.Passage.ref` gives them, or names of tools."""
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
    def active(self) -> list[Assertion]:
        return [assertion for assertion in self.assertions if assertion.active]

    @property
    def leads(self) -> list[Assertion]:
        """Retrieved sentences that no role has yet kept or dropped."""
        return [a for a in self.assertions if a.status == "open" and a.evidence]

    def propose(
        self, text: str, author: str, *, evidence: Iterable[str] = (), status: Status = "open"
    ) -> Self:
        """Like `add`, but saying again what is in play changes nothing."""
        if any(a.text == text and a.active for a in self.assertions):
            return self
        return self.add(text, author, evidence=evidence, status=status)

    def challenge(self, assertion_id: str, reason: str) -> Self:
        """Refute an assertion on a role's word. A pinned one only records the challenge."""
        assertion = self.find(assertion_id)
        if assertion is None:
            return self
        return self.change(
            assertion_id, note=reason, status=assertion.status if assertion.pinned else "refuted"
        )

    def retire(self, assertions: Iterable[Assertion], reason: str) -> Self:
        """Take assertions out of play, except those that a person wrote or pinned."""
        ids = {assertion.id for assertion in assertions if not assertion.kept}
        if not ids:
            return self
        retired = (a.but(status="retired", note=reason) if a.id in ids else a for a in self.assertions)
        return self.but(assertions=tuple(retired))

    def find(self, assertion_id: str) -> Assertion | None:
        return next((a for a in reversed(self.assertions) if a.id == assertion_id), None)

    def add(self, text: str, author: str, *, evidence: Iterable[str] = (), status: Status = "open") -> Self:
        """Append an assertion under the next free id."""
        made = Assertion(id=self.free_id(), text=text, author=author, evidence=tuple(evidence), status=status)
        return self.but(assertions=(*self.assertions, made))

    def change(self, assertion_id: str, **fields: object) -> Self:
        """Change fields of one assertion."""
        return self.but(
            assertions=tuple(a.but(**fields) if a.id == assertion_id else a for a in self.assertions)
        )

    def free_id(self) -> str:
        taken = {assertion.id for assertion in self.assertions}
        number = len(taken) + 1
        while f"a{number}" in taken:
            number += 1
        return f"a{number}"
