"""What a step did to the Tattoo. History stores these, not whole Tattoos, so it grows linearly."""

from collections.abc import Container, Iterable
from typing import Any

from pydantic import Field

from core.basics import limits
from core.basics.frozen import Frozen
from core.constraints import Rule
from core.memory.memo import Memo
from core.memory.patches import Patch, patched, patches
from core.memory.tattoo import Assertion, Stored, Tattoo


class Earlier(Frozen):
    """What a follow-up replaced in the session's setup, which always holds the latest."""

    documents: int = Field(ge=0)
    """How many there were. Later ones come after them."""
    model: str
    recipe: dict[str, Any] | None = None
    """As JSON data. None: it stayed."""


class FollowUp(Frozen):
    """The task of a session's next turn."""

    prompt: str = Field(min_length=1, max_length=limits.PROMPT_CHARS)
    constraints: tuple[Rule, ...] = ()
    earlier: Earlier | None = None
    """Where it brought documents, or another model or recipe."""
    outdated: tuple[int, ...] = ()
    """The places of the documents that were attached again since, with another text."""


class Changes(Frozen):
    fields: dict[str, Any] = Field(default_factory=dict)
    """New values of the Tattoo's own fields."""
    added: tuple[Assertion, ...] = ()
    changed: dict[str, dict[str, Any]] = Field(default_factory=dict)
    """By assertion id, the new values of its fields."""
    removed: tuple[str, ...] = ()
    order: tuple[str, ...] = ()
    """Every id, only when a person reordered the assertions."""
    memos: tuple[Memo, ...] = ()
    """Those that are new or changed. Where a person removed or reordered some, `fields` has them all."""
    state: tuple[Patch, ...] = ()
    follow_up: FollowUp | None = None
    restart: Earlier | None = None
    """Where the turn began again, since its stored recipe no longer exists in that form."""

    @property
    def earlier(self) -> Earlier | None:
        return self.restart or (self.follow_up.earlier if self.follow_up else None)

    def __bool__(self) -> bool:
        return any(value for name, value in self if name != "follow_up")


def diff(before: Tattoo, after: Tattoo) -> Changes:
    memos = _written_memos(before.memory, after.memory)
    fields = _differing(before, after, skip=("assertions", "state", *(() if memos is None else ["memory"])))
    # Roles append and amend, so most of a long Tattoo is the very same objects.
    same = len(before.assertions) - len(before.recent)
    if before.assertions[:same] != after.assertions[:same]:
        same = 0
    olds = {a.id: a for a in before.assertions[same:]}
    news = {a.id: a for a in after.assertions[same:]}
    added = tuple(a for a in news.values() if a.id not in olds)
    natural_order = [key for key in olds if key in news] + [a.id for a in added]
    return Changes(
        fields=fields,
        added=added,
        changed={
            key: _differing(old, news[key])
            for key, old in olds.items()
            if news.get(key, old) is not old and news[key] != old
        },
        removed=tuple(key for key in olds if key not in news),
        order=() if natural_order == list(news) else tuple(a.id for a in after.assertions),
        memos=memos or (),
        state=tuple(patches(before.state, after.state)),
    )


def _written_memos(before: tuple[Memo, ...], after: tuple[Memo, ...]) -> tuple[Memo, ...] | None:
    """None unless every memo has kept its place."""
    if after[: len(before)] == before:
        return after[len(before) :]
    if [memo.id for memo in after[: len(before)]] != [memo.id for memo in before]:
        return None
    return (*(new for old, new in zip(before, after, strict=False) if old != new), *after[len(before) :])


def replay(start: Tattoo, history: Iterable[Changes]) -> Tattoo:
    """The Tattoo after a series of changes."""
    fields = {name: value for name, value in start if name != "assertions"}
    assertions = {assertion.id: assertion for assertion in start.assertions}
    memory = {memo.id: memo for memo in start.memory}
    state: list[Patch] = []
    for changes in history:
        state += changes.state
        fields |= changes.fields
        if "memory" in changes.fields:
            memory = {memo.id: memo for memo in map(Memo.model_validate, changes.fields["memory"])}
        memory |= {memo.id: memo for memo in changes.memos}
        for key in changes.removed:
            del assertions[key]
        for key, values in changes.changed.items():
            assertions[key] = Assertion.model_validate(dict(assertions[key]) | values)
        assertions |= {assertion.id: assertion for assertion in changes.added}
        if changes.order:
            assertions = {key: assertions[key] for key in changes.order}
    plain = {name: dict(data) for name, data in start.state.items()}
    return Tattoo.model_validate(fields | {"memory": (), "state": {}}).replace(
        assertions=tuple(assertions.values()),
        memory=tuple(memory.values()),
        state={name: Stored(data) for name, data in patched(plain, state).items()} if state else start.state,
    )


def _differing(before: Frozen, after: Frozen, skip: Container[str] = ()) -> dict[str, Any]:
    names = {name for name, value in after if name not in skip and value != getattr(before, name)}
    return after.model_dump(mode="json", include=names) if names else {}
