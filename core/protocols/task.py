"""What the engine may know of a task. The gold answer lives in another type, in another package."""

from collections.abc import Mapping
from typing import Final, Protocol

from pydantic import Field, computed_field

from core.basics import limits
from core.basics.frozen import Frozen
from core.constraints import Rule
from core.memory.memo import Memo
from core.memory.tattoo import Assertion
from core.model.base import Message, ToolSpec
from core.text.document import Document

UNCLEAR: Final = "unclear"
READ_BY: Final = "read by "
Measures = dict[str, tuple[float, ...]]
"""A benchmark's own figures by name, each with one value for the reply or one for each of its parts."""


class SearchHit(Frozen):
    title: str
    url: str
    text: str


class Task(Frozen):
    """A prompt and what comes with it. It has no id, set or category, so no harness can recognise it."""

    prompt: str = Field(min_length=1, max_length=limits.PROMPT_CHARS)
    documents: tuple[Document, ...] = ()
    constraints: tuple[Rule, ...] = ()
    assertions: tuple[Assertion, ...] = ()
    search_results: tuple[SearchHit, ...] = ()
    """Canned pages. Where there are any, `web_search` searches these and not the web."""
    memory: tuple[Memo, ...] = ()
    """What another session knew when this one began. The Tattoo starts with it."""
    history: tuple[Message, ...] = ()
    """The chat messages that come before the prompt, a system message included."""
    tool_turns: tuple[Message, ...] = ()
    """The calls that have been made for the prompt so far, and their results. They are sent after it."""
    functions: tuple[ToolSpec, ...] = ()
    """Functions that the asker will run. The answer is prose, or a JSON list of `name` and `arguments`."""
    must_call: bool = False
    """Prose will not do: the answer must call one of `functions`."""
    prefill: str = ""
    """The answer's first words, which the asker wrote for the model to go on from."""
    locale: str = ""
    """How its numbers are written, such as `de`. Checks and scorers both read them that way."""

    @property
    def source(self) -> str:
        """All that the task gives in writing."""
        results = (message.content for message in self.tool_turns if message.role == "tool")
        return "\n\n".join((*(document.text for document in self.documents), self.prompt, *results))

    @property
    def story(self) -> str:
        """The prompt without a closing paragraph that asks something."""
        facts, _, last = self.prompt.rpartition("\n\n")
        return facts if facts and "?" in last else self.prompt

    @property
    def facts(self) -> str:
        """What claims are held against: the documents and the story."""
        return "\n\n".join((*(document.text for document in self.documents), self.story))

    def without_rules(self, text: str) -> str:
        """A text, such as the prompt, without the sentences that state the task's rules."""
        for rule in self.constraints:
            text = text.replace(rule.describe(), "")
        return text


class Score(Frozen):
    value: float = Field(ge=0, le=1)
    reason: str
    failure: str = ""
    """Where the scorer can tell: `format collapse`, `broken constraint` or `unclear`."""
    by_model: bool = False
    """A model judged it, not a rule."""
    decided_by: str = ""
    """Who decided a reply that was unclear: `user`, or `model` or `read by` and a model's name."""
    measures: Measures = Field(default_factory=dict)
    leaning: float | None = Field(default=None, exclude=True)
    """For an unclear reply, what the likeliest reading would score. It only helps to diagnose."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def unclear(self) -> bool:
        """The reply hedges or cannot be read. It scores 0 until someone decides it."""
        return self.failure == UNCLEAR

    @property
    def level(self) -> int:
        """The scale of It's Not the Size: 0 fail, 1 partial, 2 full."""
        return 2 if self.value >= 1 else 1 if self.value >= 0.5 else 0


class Graded(Protocol):
    """A task with its gold answer, as a batch sees it. Only `task` is ever handed to the engine."""

    @property
    def id(self) -> str: ...

    @property
    def category(self) -> str: ...

    @property
    def task(self) -> Task: ...

    @property
    def gold_passages(self) -> tuple[str, ...]:
        """The sentences of the documents that the answer rests on, where they are marked."""

    def score(self, answer: str | None) -> Score: ...

    def gold_json(self) -> Mapping[str, object]:
        """Everything but `task`, as JSON data, so that a stored run can be scored again."""
