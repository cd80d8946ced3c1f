"""The recipes that `gemento tune` races unless told otherwise, by the kind of task."""

from collections import Counter
from collections.abc import Sequence

from core.protocols.task import Task

_LONG_CHARS = 6000
_COMMON_SHARE = 0.25
_ALWAYS = ("auto", "auto-rules", "auto-rules:loops=1")
# `auto` only routes, so a switch is tried on the recipe that reads it.
_BY_KIND = {
    "claims": ("review-self", "review-critic", "review-blind"),
    "documents": (
        "auto-rules:follow_names=false",
        "rag",
        "rag:passages=4",
        "rag:passages=16",
        "abc-search:loops=2",
    ),
    "constraints": (
        "auto-rules:mend_form=false",
        "auto-rules:loops=6",
        "auto-rules:draft_first=false",
        "shell",
        "pevr-no-plan",
        "pevr",
        "pevr:verify_by_rule=false",
    ),
    "plain": (
        "auto-rules:second_opinion=true",
        "auto-rules:show_examples=false",
        "raw:tools=calculator",
        "vote:samples=3",
        "loop:loops=2",
        "abc-tools:loops=2",
        "abc-tools:loops=2,blind_critic=true",
    ),
}


def candidates_for(tasks: Sequence[Task]) -> tuple[str, ...]:
    kinds = Counter(map(_kind, tasks))
    common = [kind for kind, count in kinds.most_common() if count >= _COMMON_SHARE * len(tasks)]
    return (*_ALWAYS, *(recipe for kind in common for recipe in _BY_KIND[kind]))


def _kind(task: Task) -> str:
    if task.assertions:
        return "claims"
    if sum(len(document.text) for document in task.documents) > _LONG_CHARS:
        return "documents"
    return "constraints" if task.constraints else "plain"
