"""The kinds of gold answer. Each knows how to score a reply and how to test itself."""

from typing import Annotated

from pydantic import Field

from tasksets.scorers.calls import CallsGold
from tasksets.scorers.choice import ChoiceGold
from tasksets.scorers.custom import CustomGold, register_scorer, users_scorers
from tasksets.scorers.dates import DateGold
from tasksets.scorers.fields import FieldsGold, SchemaGold
from tasksets.scorers.ifeval import IfevalGold
from tasksets.scorers.judge import JudgeGold
from tasksets.scorers.keywords import KeywordsGold
from tasksets.scorers.maths import MathGold
from tasksets.scorers.no_gold import NoGold
from tasksets.scorers.number import NumberGold
from tasksets.scorers.overlap import OverlapGold
from tasksets.scorers.rules import RulesGold
from tasksets.scorers.schedule import Job, ScheduleGold
from tasksets.scorers.text import TextGold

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
    | DateGold
    | MathGold
    | OverlapGold
    | IfevalGold
    | CallsGold
    | NoGold
    | CustomGold,
    Field(discriminator="kind"),
]

__all__ = [
    "CallsGold",
    "ChoiceGold",
    "CustomGold",
    "DateGold",
    "FieldsGold",
    "Gold",
    "IfevalGold",
    "Job",
    "JudgeGold",
    "KeywordsGold",
    "MathGold",
    "NoGold",
    "NumberGold",
    "OverlapGold",
    "RulesGold",
    "ScheduleGold",
    "SchemaGold",
    "TextGold",
    "register_scorer",
    "users_scorers",
]
