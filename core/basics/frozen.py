"""The base of every record, and plain wording for its validation errors."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

# Pydantic names Python's types, which mean nothing to the writer of a TOML or JSON file.
_PLAIN = {
    "extra_forbidden": "unknown field",
    **dict.fromkeys(("tuple_type", "list_type", "set_type", "frozen_set_type"), "should be a list, in [ ]"),
    **dict.fromkeys(
        ("dict_type", "model_type", "model_attributes_type"), "should be a table of keys and values"
    ),
}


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
        message = _PLAIN.get(problem["type"], message).replace("Tuple should", "The list should")
        problems.append(f"{field.lstrip('.')}: {message}" if field else message)
    return "; ".join(problems)
