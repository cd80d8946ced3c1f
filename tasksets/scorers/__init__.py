"""The kinds of gold answer. Each knows how to score a reply and how to test itself."""

from typing import Annotated

from pydantic import Field

from tasksets.scorers.base import NoGold as NoGold
from tasksets.scorers.calls import CallsGold as CallsGold
from tasksets.scorers.choice import ChoiceGold as ChoiceGold
from tasksets.scorers.custom import CustomGold as CustomGold
from tasksets.scorers.custom import register_scorer as register_scorer
from tasksets.scorers.custom import users_scorers as users_scorers
from tasksets.scorers.dates import DateGold as DateGold
from tasksets.scorers.fields import FieldsGold as FieldsGold
from tasksets.scorers.fields import SchemaGold as SchemaGold
from tasksets.scorers.ifeval import IfevalGold as IfevalGold
from tasksets.scorers.judge import JudgeGold as JudgeGold
from tasksets.scorers.keywords import KeywordsGold as KeywordsGold
from tasksets.scorers.maths import MathGold as MathGold
from tasksets.scorers.number import NumberGold as NumberGold
from tasksets.scorers.overlap import OverlapGold as OverlapGold
from tasksets.scorers.rules import RulesGold as RulesGold
from tasksets.scorers.schedule import Job as Job
from tasksets.scorers.schedule import ScheduleGold as ScheduleGold
from tasksets.scorers.text import TextGold as TextGold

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
