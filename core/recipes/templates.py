"""Prompt templates: Jinja cut down to variables and conditions, so that a shared recipe is harmless."""

import functools
from collections.abc import Mapping
from typing import TYPE_CHECKING

from core.basics.errors import InputError

if TYPE_CHECKING:
    from jinja2 import Template

VARIABLES = frozenset({"context", "task", "item", "value", "loop", "phase"})
"""Besides these, a prompt may use every switch and condition."""

# With no loops, calls, attributes or arithmetic, a template can neither reach Python nor run for long.
_TEXT = {"Output", "TemplateData", "Name", "Const"}
_CONDITIONS = {"If", "CondExpr", "Compare", "Operand", "And", "Or", "Not"}


@functools.lru_cache(maxsize=256)
def _compile(source: str) -> tuple["Template", frozenset[str]]:
    from jinja2 import StrictUndefined, TemplateSyntaxError, nodes
    from jinja2.sandbox import ImmutableSandboxedEnvironment

    environment = ImmutableSandboxedEnvironment(
        undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    try:
        tree = environment.parse(source)
        for node in tree.find_all(nodes.Node):
            if type(node).__name__ not in _TEXT | _CONDITIONS:
                raise InputError(
                    f"line {node.lineno} uses {type(node).__name__}, which is not allowed.",
                    "A prompt may hold only {{ variable }} and {% if condition %}.",
                )
        return environment.from_string(tree), frozenset(node.name for node in tree.find_all(nodes.Name))
    except TemplateSyntaxError as error:
        raise InputError(f"line {error.lineno}: {error.message}", "Check its {{ }} and {% %}.") from error
    except (RecursionError, SyntaxError) as error:
        raise InputError("the template is nested too deeply.", "Flatten its conditions.") from error


def variables_in(source: str) -> frozenset[str]:
    return _compile(source)[1] if "{" in source else frozenset()


def render(source: str, values: Mapping[str, object]) -> str:
    if "{" not in source:
        return source.strip()
    try:
        return _compile(source)[0].render(values).strip()
    except TypeError as error:
        raise InputError(
            f"A prompt compares values of different kinds: {error}.", "Mend the recipe."
        ) from error
