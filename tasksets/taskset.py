"""A loaded set of tasks."""

from dataclasses import dataclass

from tasksets.case import Case


@dataclass(frozen=True)
class TaskSet:
    name: str
    cases: tuple[Case, ...]
    warnings: tuple[str, ...] = ()
    skipped: tuple[tuple[str, str], ...] = ()
    """Each id with its reason."""
    layout: str = ""
    """How a file's columns were read."""

    @property
    def notices(self) -> list[str]:
        """What a person should be told before trusting a score on this set."""
        if not self.skipped:
            return list(self.warnings)
        total = len(self.cases) + len(self.skipped)
        names = "; ".join(f"{case_id} ({reason})" for case_id, reason in self.skipped)
        return [*self.warnings, f"Skipped {len(self.skipped)} of {total} tasks: {names}."]
