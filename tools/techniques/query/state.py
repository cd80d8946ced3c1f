"""What the `query` recipe keeps. A person edits `sql`."""

from typing import Self

from core.memory.tattoo import State


class Query(State):
    sql: str = ""
    ran: str | None = None
    """The SQL that ran last. Any other is run next."""
    problem: str = ""
    """Why it goes back to the model."""
    result: str = ""
    tries: int = 0
    doubted: str = ""
    """SQL that went back although it ran. It stands, if the model writes nothing better."""
    by_hand: bool = False
    """A person wrote it, so it never goes to the model."""
    declined: bool = False
    tables: str = ""
    cells: tuple[str, ...] = ()
    """Those that resemble the question's words."""

    def edited(self, before: Self) -> Self:
        if self.sql == before.sql:
            return self
        return self.replace(ran=None, problem="", tries=0, by_hand=bool(self.sql), declined=False)
