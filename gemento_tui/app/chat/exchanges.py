"""A session's steps as the prompts and answers of a conversation."""

import secrets
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from core.basics.limits import LARGEST_SEED
from core.engine.state import RunState, Step
from core.events.tool_call import ToolCall
from core.recipes.schema import DONE, Recipe
from core.session import Session
from core.text.document import Document
from core.text.passages import resolve
from core.text.strings import storable


@dataclass(frozen=True)
class Exchange:
    start: int
    """The number of the follow-up's step; 0 for the session's own task."""
    steps: Sequence[Step]
    state: RunState
    """At its end."""
    attached: Sequence[Document]

    @property
    def prompt(self) -> str:
        return self.state.setup.task.prompt

    @property
    def calls(self) -> list[ToolCall]:
        return [call for step in self.steps for call in step.tool_calls]

    @property
    def route(self) -> list[str]:
        """The recipe's own stages that ran, in order."""
        ran = (step.role.partition(".")[0] for step in self.steps if step.kind in ("role", "check"))
        return [name for name in dict.fromkeys(ran) if name != DONE]

    @property
    def sources(self) -> list[str]:
        """The documents that a prompt showed whole, and the documents and pages that were cited."""
        documents = self.state.setup.task.documents
        sent = {one.content for step in self.steps for call in step.calls for one in call.request.messages}
        names = [one.name for one in documents if one.text and any(one.text in text for text in sent)]
        cited = [call.evidence for call in self.calls] + [one.evidence for one in self.state.tattoo.active]
        for reference in chain.from_iterable(cited):
            passage = resolve(reference, documents)
            names += [passage.source] if passage else [reference] * reference.startswith("http")
        return list(dict.fromkeys(names))


def starts_of(session: Session) -> list[int]:
    return [0, *(step.number for step in session.steps if step.kind == "follow-up")]


def exchanges(session: Session, starts: Sequence[int], before: RunState | None = None) -> Iterator[Exchange]:
    """Those that begin at `starts`, the last of which runs to the session's end."""
    before = before or (session.state_at(starts[0] - 1) if starts[0] else None)
    for start, end in zip(starts, [*(start - 1 for start in starts[1:]), len(session.steps)], strict=True):
        state, had = session.state_at(end, before), before.setup.task.documents if before else ()
        attached = [one for one in state.setup.task.documents if one not in had]
        yield Exchange(start, session.steps[start:end], state, attached)
        before = state


def ask_anew(
    session: Session, old: Exchange, prompt: str, documents: Sequence[Document], model: str, recipe: Recipe
) -> Session:
    """A fork in which this prompt stands in place of an exchange and all that followed it."""
    seed = secrets.randbelow(LARGEST_SEED) if prompt == old.prompt else session.setup.seed
    if old.start:
        with session.store.db.write():
            fork = session.fork(old.start - 1, seed=seed)
            fork.ask(prompt, documents, model=model, recipe=recipe)
        return fork
    task = old.state.setup.task
    if prompt == old.prompt and tuple(documents) == task.documents:  # Only then does a gold answer hold.
        return session.fork(0, model=model, recipe=recipe, seed=seed)
    task = task.replace(prompt=storable(prompt), documents=tuple(documents), constraints=())
    setup = session.setup.replace(task=task, model=model, recipe=recipe, seed=seed)
    return Session.create(session.store, session.resources, setup, parent=session.id, forked_at=0)
