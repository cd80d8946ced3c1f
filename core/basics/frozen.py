"""The base of every record, and plain wording for its validation errors."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError


class Frozen(BaseModel):
    """An immutable record that rejects unknown fields."""

    # Validators are built on first use, which keeps start-up quick.
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, allow_inf_nan=False)

    def replace(self, **changes: Any) -> Self:
        """A copy with some fields changed. The values are trusted, not validated."""
        return self.model_copy(update=changes)


def explain(error: ValidationError, most: int = 3) -> str:
    """Name each bad field with its problem, as in `assertions[0].text: Field required`."""
    problems = []
    for problem in error.errors(include_url=False)[:most]:
        field = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in problem["loc"])
        message = problem["msg"].removeprefix("Value error, ")
        if problem["type"] == "extra_forbidden":
            message = "unknown field"
        problems.append(f"{field.lstrip('.')}: {message}" if field else message)
    return "; ".join(problems)
