"""YAML with JSON's types only, and with a limit on what its aliases expand to."""

import re
from typing import Any

import yaml

from core.basics import limits

# What a node weighs beyond its text, so that millions of empty ones are refused too.
_NODE_BYTES = 10
_SCALARS = {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"-?(?:0|[1-9][0-9]*)",
    "float": r"-?(?:0|[1-9][0-9]*)\.[0-9]+",
    "merge": r"<<",
}


class _Loader(yaml.SafeLoader):
    """YAML 1.1 would read the answers `no`, `012` and `12:30` as false, 10 and 750."""


_Loader.yaml_implicit_resolvers = {
    None: [(f"tag:yaml.org,2002:{tag}", re.compile(rf"(?:{form})\Z")) for tag, form in _SCALARS.items()]
}


def _check_size(text: str) -> None:
    total = 0
    anchored: dict[str | None, int] = {}
    open_nodes: list[tuple[str | None, int]] = []
    for event in yaml.parse(text, Loader=getattr(yaml, "CSafeLoader", _Loader)):
        if isinstance(event, yaml.AliasEvent):
            total += anchored.get(event.anchor, 0)
        elif isinstance(event, yaml.ScalarEvent):
            anchored[event.anchor] = len(event.value) + _NODE_BYTES
            total += anchored[event.anchor]
        elif isinstance(event, yaml.CollectionStartEvent):
            open_nodes.append((event.anchor, total))
            # Until the node ends, an alias to it is a loop.
            anchored[event.anchor] = limits.TASK_FILE_BYTES
            total += _NODE_BYTES
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = open_nodes.pop()
            anchored[anchor] = total - start
        if len(open_nodes) > limits.NESTING:
            raise RecursionError
        if total > limits.TASK_FILE_BYTES:
            raise ValueError(f"its aliases expand beyond the limit of {limits.TASK_FILE_BYTES:,} bytes")


def load_yaml(text: str) -> list[Any]:
    """Every document in the text. Raises ValueError."""
    try:
        _check_size(text)
        return [document for document in yaml.load_all(text, Loader=_Loader) if document is not None]
    except yaml.MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1} " if error.problem_mark else "it "
        raise ValueError(f"{line}is not valid YAML ({error.problem})") from None
    except (yaml.YAMLError, KeyError, AttributeError) as error:
        raise ValueError(f"it is not valid YAML ({' '.join(str(error).split())})") from None
