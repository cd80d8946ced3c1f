"""IFEval's columns as a gold answer."""

from typing import Any

from core.constraints import Rule
from tasksets.files.row import Row, SkipError
from tasksets.scorers.ifeval import IfevalGold, Instruction
from tasksets.scorers.instructions import FOLLOWS, require_extra


def _instruction(name: str, arguments: Any) -> Instruction:
    kind = name.rpartition(":")[2]
    if kind not in FOLLOWS:
        raise SkipError(f"IFEval has no instruction {name}")
    if not isinstance(arguments, dict):
        raise ValueError(f"the kwargs of {name} are not an object")
    # Copies made through a table list every key, with null for most, and whole numbers as floats.
    given = {
        key: int(value) if isinstance(value, float) and value.is_integer() else value
        for key, value in arguments.items()
        if value is not None
    }
    return Instruction(name=kind, arguments=given)


def ifeval_gold(row: Row) -> IfevalGold:
    require_extra()  # Before a batch is run, and not when its first reply is scored.
    names = [str(name) for name in row.items("instruction_id_list")]
    every = row.items("kwargs") or [{}] * len(names)
    if len(every) != len(names):
        raise ValueError("kwargs must have one entry for each instruction")
    return IfevalGold(instructions=tuple(map(_instruction, names, every)))


def ifeval_rules(row: Row) -> list[Rule]:
    """The instructions as constraints, for a row that also has an answer and is scored by that."""
    return ifeval_gold(row).rules() if row.source("instruction_id_list") and row.source("answer") else []
