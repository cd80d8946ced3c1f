"""A loaded set of tasks."""

from dataclasses import dataclass

from tasksets.case import Case


@dataclass(frozen=True)
class Skipped:
    id: str
    reason: str


@dataclass(frozen=True)
class TaskSet:
    name: str
    cases: tuple[Case, ...]
    warnings: tuple[str, ...] = ()
    skipped: tuple[Skipped, ...] = ()
    layout: str = ""
    """How a file's columns were read."""

    @property
    def notices(self) -> list[str]:
        """What a person should be told before trusting a score on this set."""
        if not self.skipped:
            return list(self.warnings)
        total = len(self.cases) + len(self.skipped)
        names = "; ".join(f"{task.id} ({task.reason})" for task in self.skipped)
        return [*self.warnings, f"Skipped {len(self.skipped)} of {total} tasks: {names}."]
