"""Prompt templates: Jinja cut down to variables and conditions, so that a shared recipe is harmless."""

import functools
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from core.basics import limits
from core.basics.errors import InputError

if TYPE_CHECKING:
    from jinja2 import Environment, Template, nodes

VARIABLES = frozenset({"context", "task", "item", "value", "loop", "phase"})
"""Besides these, a prompt may use every switch and condition."""

# With no loops, calls, attributes or arithmetic, a template can neither reach Python nor run for long.
_TEXT = {"Output", "TemplateData", "Name", "Const"}
_CONDITIONS = {"If", "CondExpr", "Compare", "Operand", "And", "Or", "Not"}


@functools.cache
def _environment() -> "Environment":
    from jinja2 import StrictUndefined
    from jinja2.sandbox import ImmutableSandboxedEnvironment

    return ImmutableSandboxedEnvironment(undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)


@functools.lru_cache(maxsize=256)
def variables_in(source: str) -> frozenset[str]:
    """Refuses a template that is broken, or does what it may not."""
    if "{" not in source:
        return frozenset()
    from jinja2 import TemplateSyntaxError

    try:
        return frozenset(_names(_environment().parse(source)))
    except TemplateSyntaxError as error:
        raise InputError(f"line {error.lineno}: {error.message}", "Check its {{ }} and {% %}.") from error
    except RecursionError as error:
        raise InputError("the template is nested too deeply.", "Flatten its conditions.") from error


def _names(parent: "nodes.Node", depth: int = 0) -> Iterator[str]:
    if depth > limits.NESTING:  # Python could not compile what Jinja makes of it.
        raise RecursionError
    for node in parent.iter_child_nodes():
        if (kind := type(node).__name__) not in _TEXT | _CONDITIONS:
            raise InputError(
                f"line {node.lineno} uses {kind}, which is not allowed.",
                "A prompt may hold only {{ variable }} and {% if condition %}.",
            )
        yield from [vars(node)["name"]] if kind == "Name" else _names(node, depth + 1)


@functools.lru_cache(maxsize=256)
def _compiled(source: str) -> "Template":
    """Only on use, since most of a router's prompts are never sent."""
    variables_in(source)
    return _environment().from_string(source)


def render(source: str, values: Mapping[str, object]) -> str:
    if "{" not in source:
        return source.strip()
    try:
        return _compiled(source).render(values).strip()
    except TypeError as error:
        raise InputError(
            f"A prompt compares values of different kinds: {error}.", "Mend the recipe."
        ) from error
