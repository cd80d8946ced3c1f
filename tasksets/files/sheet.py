"""The rows of a file, whatever its format."""

from dataclasses import dataclass, field

from tasksets.files.row import Row


@dataclass
class Sheet:
    rows: list[Row]
    warnings: list[str] = field(default_factory=list)
    headings: list[str] = field(default_factory=list)
    """A table's columns, the empty ones included."""
    has_header: bool = True
    """Where a table has none, its columns are called 1, 2, 3 and so on."""
    semicolons: bool = False
    """A sign of a locale that writes decimal commas."""
