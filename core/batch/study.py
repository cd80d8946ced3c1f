"""What an experiment is meant to decide."""

from pydantic import Field

from core.basics.frozen import Frozen


class StudyClaim(Frozen):
    """That one condition scores higher than another."""

    text: str
    study: str = ""
    """The published figure."""
    better: str
    than: str
    """These two are `name`s of conditions."""
    parts: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    """Groups of categories by name, for a published figure that covers only some of the tasks."""
