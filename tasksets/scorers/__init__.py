"""The kinds of gold answer. Each knows how to score a reply and how to test itself."""

from typing import Annotated

from pydantic import Field

from tasksets.scorers.custom import CustomGold, register_scorer, scorer_names
from tasksets.scorers.fields import FieldsGold, SchemaGold
from tasksets.scorers.judge import JudgeGold
from tasksets.scorers.keywords import KeywordsGold
from tasksets.scorers.number import NumberGold
from tasksets.scorers.rules import RulesGold
from tasksets.scorers.schedule import Job, ScheduleGold
from tasksets.scorers.text import ChoiceGold, TextGold

Gold = Annotated[
    NumberGold
    | ChoiceGold
    | TextGold
    | FieldsGold
    | SchemaGold
    | RulesGold
    | KeywordsGold
    | JudgeGold
    | ScheduleGold
    | CustomGold,
    Field(discriminator="kind"),
]

__all__ = [
    "ChoiceGold",
    "CustomGold",
    "FieldsGold",
    "Gold",
    "Job",
    "JudgeGold",
    "KeywordsGold",
    "NumberGold",
    "RulesGold",
    "ScheduleGold",
    "SchemaGold",
    "TextGold",
    "register_scorer",
    "scorer_names",
]
