"""What a step did to the Tattoo. History stores these, not whole Tattoos, so it grows linearly."""

from collections.abc import Iterable
from typing import Any

from pydantic import Field

from core.basics.frozen import Frozen
from core.memory.tattoo import Assertion, Tattoo


class Changes(Frozen):
    fields: dict[str, Any] = Field(default_factory=dict)
    """New values of the Tattoo's own fields."""
    added: tuple[Assertion, ...] = ()
    changed: dict[str, dict[str, Any]] = Field(default_factory=dict)
    """By assertion id, the new values of its fields."""
    removed: tuple[str, ...] = ()
    order: tuple[str, ...] = ()
    """Every id, only when a person reordered the assertions."""

    def __bool__(self) -> bool:
        return bool(self.fields or self.added or self.changed or self.removed or self.order)


def diff(before: Tattoo, after: Tattoo) -> Changes:
    fields = _differing(before, after, skip="assertions")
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
    )


def replay(start: Tattoo, history: Iterable[Changes]) -> Tattoo:
    """The Tattoo after a series of changes."""
    fields = {name: value for name, value in start if name != "assertions"}
    assertions = {assertion.id: assertion for assertion in start.assertions}
    for changes in history:
        fields |= changes.fields
        for key in changes.removed:
            del assertions[key]
        for key, values in changes.changed.items():
            assertions[key] = Assertion.model_validate(dict(assertions[key]) | values)
        assertions |= {assertion.id: assertion for assertion in changes.added}
        if changes.order:
            assertions = {key: assertions[key] for key in changes.order}
    return Tattoo.model_validate(fields).replace(assertions=tuple(assertions.values()))


def _differing(before: Frozen, after: Frozen, skip: str = "") -> dict[str, Any]:
    names = {name for name, value in after if name != skip and value != getattr(before, name)}
    return after.model_dump(mode="json", include=names) if names else {}
