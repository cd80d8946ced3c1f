"""What picks the stages of a recipe's loop: the built-in flow, which follows `loop`, or one that it names."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from core.engine.context import Outcome
from core.engine.scope import Scope, Stop
from core.engine.state import UNCHECKED, Position, Progress
from core.memory.tattoo import Tattoo
from core.plugins.parts import Done
from core.recipes.schema import DONE, Recipe
from core.recipes.validation import check_flow_name
from core.text.strings import shorten, storable


@dataclass(frozen=True)
class Pick:
    index: int
    """The stage's place in the section `loop`."""
    again: bool = False
    """It begins the next loop."""
    ran: tuple[str, ...] = ()
    done: Done | None = None
    needed: bool = False
    """If the budget has no call left for it, the loop ends here."""


def flow_of(recipe: Recipe) -> "Flow":
    return _Named(recipe) if recipe.flow else _Listed(recipe)


@dataclass
class Flow(ABC):
    recipe: Recipe

    @abstractmethod
    def picks(self, scope: Scope) -> Iterator[Pick | Stop]:
        """The next stage, and then another for as long as the latest turns out to have nothing to do."""

    def reopened(self, progress: Progress, before: Tattoo, tattoo: Tattoo) -> Progress:
        """An edit unsettles the run, so that a role sees it, unless the person declares it converged."""
        answered = tattoo.answer != before.answer
        settled = tattoo.phase == "converged" and before.phase != "converged" and tattoo.answer is not None
        if answered or (progress.verdict == "pass" and not settled):
            progress = progress.replace(verdict=None, rank=UNCHECKED, best_answer=None, best_rank=0)
        progress = progress.replace(
            settled=settled,
            edited=progress.edited or self._is_for_roles(before, tattoo),
            failure=None if answered else progress.failure,
            loop_fingerprint="",
            loop_answer=None,
        )
        stages, at = self.recipe.section(progress.position.section), progress.position.index
        if progress.inner and (recipe := self.recipe.stages[stages[at]].recipe):
            inner = flow_of(recipe)
            if self._stays_inside(progress, inner):
                return progress.replace(inner=inner.reopened(progress.inner, before, tattoo))
        return self._placed(progress, before, tattoo)

    def _is_for_roles(self, before: Tattoo, tattoo: Tattoo) -> bool:
        return True

    def _stays_inside(self, progress: Progress, inner: "Flow") -> bool:
        """Whether the inner recipe that took the latest step goes on from an edit."""
        return True

    @abstractmethod
    def _placed(self, progress: Progress, before: Tattoo, tattoo: Tattoo) -> Progress:
        """With the position from which the run goes on after an edit."""

    def _end_of_loop(self, progress: Progress) -> Position:
        return Position(section="loop", index=len(self.recipe.section("loop")), loop=progress.position.loop)


class _Listed(Flow):
    """The built-in flow: the stages of `loop` in their order, round and round."""

    def picks(self, scope: Scope) -> Iterator[Pick]:
        position, places = scope.progress.position, range(len(self.recipe.loop))
        if position.section == "loop":
            yield from map(Pick, places[position.index + 1 :])
        yield from (Pick(index, again=True) for index in places)

    def _placed(self, progress: Progress, before: Tattoo, tattoo: Tattoo) -> Progress:
        section, loop = progress.position.section, progress.position.loop
        if section == "checks":  # The answer may be another now.
            progress = progress.replace(position=Position(section="checks", loop=loop), refused_by="")
        may_loop = self.recipe.loop and progress.spent_loops + loop < self.recipe.budget.loops
        if section in ("after", "checks") and may_loop:
            return progress.replace(position=self._end_of_loop(progress), loop_end="")
        return progress


class _Named(Flow):
    """A plug-in's function, which finds its place anew each time from its state."""

    def picks(self, scope: Scope) -> Iterator[Pick | Stop]:
        check_flow_name(self.recipe, scope.registry)
        passed_over: list[str] = []
        while True:
            ran = (*scope.ran, *passed_over)
            asked = replace(scope.state, inner=scope.progress.replace(ran=ran))
            name, done = self._ask(replace(scope, state=asked))
            if name is None or name in passed_over:
                yield Stop((done and done.reason) or ("settled" if scope.progress.settled else "completed"))
                return
            again, index = self._repeats(name, ran), self.recipe.section("loop").index(name)
            yield Pick(index, again, (name,) if again else (*ran, name), done, needed=True)
            passed_over.append(name)

    def _ask(self, scope: Scope) -> tuple[str | None, Done | None]:
        """The next stage, if there is one, and the flow's end, if it has come to that."""
        hook, stages = scope.registry.flows[self.recipe.flow], self.recipe.section("loop")[:-1]
        choice = hook(scope)
        if isinstance(choice, Done):
            if not isinstance(choice.answer, str | None):
                raise hook.fault(f"the answer in its Done is {type(choice.answer).__name__}, not a string")
            return DONE if _has_news(choice, scope) else None, choice
        if choice not in stages:
            raise hook.fault(
                f"it returned {shorten(repr(choice), 60)}, not Done or one of: {', '.join(stages)}"
            )
        return choice, None

    def _repeats(self, name: str, ran: Sequence[str]) -> bool:
        """Whether the stage has run in this loop. A check may follow each role of it."""

        def is_check(stage: str) -> bool:
            return self.recipe.stage(stage, "loop").check is not None

        return name != DONE and name in (takewhile(is_check, reversed(ran)) if is_check(name) else ran)

    def _is_for_roles(self, before: Tattoo, tattoo: Tattoo) -> bool:
        """A change to its own state is for the flow to go on from, and not for a role to read."""
        return tattoo.replace(state=before.state) != before

    def _stays_inside(self, progress: Progress, inner: Flow) -> bool:
        """Only a list that is under way has a place to keep."""
        under_way = isinstance(inner, _Listed) and progress.inner is not None and not progress.inner.ended
        return under_way or progress.position.section == "before"

    def _placed(self, progress: Progress, before: Tattoo, tattoo: Tattoo) -> Progress:
        """The flow is asked anew, unless the person has given the answer and nothing else."""
        if progress.position.section == "before":
            return progress
        only_answered = tattoo.answer is not None and tattoo.replace(answer=before.answer) == before
        end = "settled" if progress.settled else "completed" if only_answered else ""
        position = (
            Position(section="after", loop=progress.position.loop) if end else self._end_of_loop(progress)
        )
        return progress.replace(
            position=position, loop_end=end, ran=(), inner=None, attempted_in=None, refused_by=""
        )


def _has_news(done: Done, scope: Scope) -> bool:
    """An end takes a step of its own only to say what the latest step has not."""
    if scope.ran[-1:] == (DONE,):
        return False
    return (
        done.answer not in (None, scope.tattoo.answer)
        or (done.settled and not scope.progress.settled)
        or (done.failed and not scope.progress.failure)
        or done.why not in (scope.state.last.summary if scope.state.last else "")
    )


def concluded(done: Done, tattoo: Tattoo) -> Outcome:
    if done.failed:
        return Outcome(tattoo, storable(done.why), attempt=True, failure="unusable_reply")
    if done.answer is not None:
        tattoo = tattoo.answered(storable(done.answer))
    return Outcome(
        tattoo,
        storable(done.why or done.answer or "The answer stands."),
        attempt=done.answer is not None,
        verdict="pass" if done.settled else None,
        settle=done.settled,
    )
