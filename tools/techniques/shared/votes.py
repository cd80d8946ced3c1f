"""Each route's answer as a vote."""

from typing import Any, Literal, Self

from pydantic import model_validator

from core.basics.frozen import Frozen
from core.engine.context import StepContext
from core.memory.tattoo import State, Tattoo
from core.plugins.declare import reply_kind

Route = Literal["prose", "program", "transcript"]
RESULT = "result"
"""The kind of the assertion that tells later roles what a program worked out."""


class Vote(Frozen):
    text: str = ""
    route: Route = "prose"
    """A `program` is written from the task alone, and a `transcript` from the first answer's working."""
    code: str = ""
    """The program whose output the text is. With no text and no problem, it has yet to run."""
    problem: str = ""
    figures: float | None = None
    """The model's probability for the least likely of its figures, where the server told it."""

    @property
    def doubts_figures(self) -> bool:
        return self.figures is not None and self.figures < 0.5

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, given: Any) -> Any:
        return {"text": given} if isinstance(given, str) else given

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not (self.text.strip() or self.code.strip()):
            raise ValueError("a vote needs a text")
        return self


class Votes(State):
    cast: tuple[Vote, ...] = ()

    def by(self, route: Route | None = None) -> list[Vote]:
        """Those that count."""
        return [vote for vote in self.cast if vote.text and route in (None, vote.route)]

    def plus(self, vote: Vote) -> Self:
        return self.replace(cast=(*self.cast, vote))

    def edited(self, before: Self) -> Self:
        """A program that a person has changed runs again."""
        old = {(vote.text, vote.problem) for vote in before.cast if vote not in self.cast and vote.code}
        stale = [vote for vote in self.cast if vote not in before.cast and (vote.text, vote.problem) in old]
        return self.replace(
            cast=tuple(v.replace(text="", problem="") if v.code and v in stale else v for v in self.cast)
        )


@reply_kind(answers=True, figures=True)
def first_vote(reply: str, tattoo: Tattoo, ctx: StepContext) -> Tattoo:
    """The whole reply is the answer. Earlier votes go, since they did not know what this one was told."""
    tattoo = tattoo.retire([a for a in tattoo.active if a.kind == RESULT], "the task was answered afresh")
    vote = Vote(text=reply, figures=ctx.calls[-1].reply.figures)
    return tattoo.keep(Votes(cast=(vote,))).answered(reply)


@reply_kind(solves=True)
@reply_kind(name="ruling", solves=True, whole=False)  # A Judge that was cut off still uses up its turn.
def next_vote(reply: str, votes: Votes) -> Votes:
    """A further vote, which changes the answer only once it is counted."""
    return votes.plus(Vote(text=reply))
