"""What a batch has found so far: all that a report needs, without any transcript."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from typing import Final, Literal, NamedTuple

from core.basics.frozen import Frozen
from core.batch.study import StudyClaim
from core.protocols.task import Measures
from core.recipes.schema import Recipe
from core.session.standing import Standing

TrialState = Literal["pending", "running", "scored", "error"]
FailureMode = Literal[
    "wrong answer",
    "unclear",
    "no answer",
    "format collapse",
    "broken constraint",
    "evidence missed",
    "wrong synthesis",
    "tool neglect",
    "timeout",
    "context overflow",
    "did nothing",
    "changed the wrong thing",
]
END_STATES: Final = ("right", "did nothing", "changed the wrong thing")
"""The outcomes of a task that is scored by what it leaves behind."""


class Condition(Frozen):
    """A recipe on a model."""

    key: int
    """Its position in the batch, from 0."""
    name: str
    """The recipe's name with any inline settings, or the label that an experiment gives it."""
    model: str
    digest: str = ""
    recipe: Recipe


class Published(Frozen):
    """A study's figure, to be shown beside ours."""

    figure: str
    source: str = ""
    recipe: str | None = None
    """The `name` of the conditions that it stands beside. None: the experiment as a whole."""


class ExperimentNotes(Frozen):
    name: str
    question: str = ""
    claims: tuple[StudyClaim, ...] = ()
    published: tuple[Published, ...] = ()
    note: str = ""
    """How the study's model and tasks differ from ours."""


@dataclass(slots=True)
class TaskRow:
    id: str
    category: str = ""
    prompt: str = ""
    has_claims: bool = False
    """It starts with claims to review."""
    canned: bool = False
    """It carries canned search results."""
    expected: str = ""
    fields: tuple[str, ...] = ()
    """The names of the values that its answer must give."""


class Attempt(NamedTuple):
    """One try at an answer."""

    score: float
    flagged: bool
    """A verifier failed it, or it gave no usable answer."""
    checked: bool
    """A verifier gave a verdict on it."""
    retried: bool
    """Another attempt followed."""


class Trace(NamedTuple):
    """What became of a trial's answer."""

    first_score: float | None
    """Of the model's first answer. None if it gave none, or if only a model can score it."""
    standing: Standing
    wrong_step: int | None = None
    """The number of the step where the answer went wrong."""
    wrong_stage: str = ""


class Given(NamedTuple):
    """A trial's answer in a few words."""

    text: str
    invented: bool = False
    """It stands where a label should, and is none of the set's."""
    wrong_fields: tuple[str, ...] = ()


@dataclass(slots=True)  # Frozen, it would take four times as long to make.
class TrialResult:
    task: str
    """A `TaskRow.id`."""
    condition: int
    """A `Condition.key`."""
    repeat: int = 0
    seed: int = 0
    session: str | None = None
    state: TrialState = "pending"
    """`running` means begun and not ended, whether or not a process is at work on it now."""
    score: float | None = None
    """None unless the state is `scored`."""
    reason: str = ""
    by_model: bool = False
    failure: FailureMode | None = None
    """None for full marks."""
    error: str | None = None
    answer: str | None = None
    calls: int = 0
    prompt_tokens: int = 0
    output_tokens: int = 0
    seconds: float = 0
    loop_scores: tuple[float, ...] = ()
    """The score of the Tattoo's answer at the end of each loop."""
    attempts: tuple[Attempt, ...] = ()
    score_before_after: float | None = None
    """The score before the `after` stages, if any ran. These three are empty where a model judges."""
    decided_by: str = ""
    """Who decided it, if it was unclear."""
    measures: Measures = field(default_factory=dict)
    trace: Trace | None = None
    cached_tokens: int | None = None
    """The prompt tokens that the server did not have to read again. None if it does not say."""
    given: Given | None = None

    @property
    def tokens(self) -> int:
        return self.prompt_tokens + self.output_tokens

    @property
    def computed(self) -> int:
        return max(self.prompt_tokens - (self.cached_tokens or 0), 0) + self.output_tokens


class UnmetOption(NamedTuple):
    """An option that did not take effect on the server."""

    condition: int
    option: str
    """One of a reply's `left_out`, or `think` where the model thought unasked."""
    trials: int


@dataclass(frozen=True)
class BatchResults:
    id: str
    conditions: tuple[Condition, ...]
    tasks: tuple[TaskRow, ...]
    trials: tuple[TrialResult, ...]
    unmet: tuple[UnmetOption, ...] = ()
    title: str = ""
    created_at: str = ""
    set_name: str = ""
    draw: dict[str, str | int] = field(default_factory=dict)
    """The flags that were given on drawing, reading and scoring the set, such as `split` and `locale`."""
    seed: int = 0
    repeats: int = 1
    command: str = ""
    """The command line that repeats it."""
    version: str = ""
    """Of the lab that began it. Empty before 0.3."""
    baseline: str | None = None
    """The `name` of the condition to compare with, where it is not the first."""
    experiment: ExperimentNotes | None = None
    notices: tuple[str, ...] = ()
    """What the reader of a scores file has to say about it."""
    labels: tuple[str, ...] = ()
    """The possible answers, where they are a short list."""
    picked: tuple[int, ...] = ()
    """The keys of the conditions that a rerun added, at first for some tasks only."""

    def label(self, key: int) -> str:
        """A condition's name, with its model where there are several."""
        one, several = self.conditions[key], len({other.model for other in self.conditions}) > 1
        return f"{one.name} on {one.model}" if several and one.model else one.name

    @cached_property
    def partial(self) -> set[int]:
        """Those of `picked` that have yet to run on every task."""
        ended = defaultdict(set)
        for trial in self.trials if self.picked else ():
            if trial.state in ("scored", "error"):
                ended[trial.condition].add(trial.task)
        return {key for key in self.picked if len(ended[key]) < len(self.tasks)}
