"""A task together with its gold answer. Only `Case.task` is ever handed to the engine."""

import asyncio
from collections.abc import Mapping
from typing import Self

from pydantic import ValidationError, model_validator

from core.basics import limits
from core.basics.errors import InputError, RunError
from core.basics.frozen import Frozen, explain
from core.model.base import Model
from core.protocols.task import READ_BY, Score, Task
from core.protocols.tool import EndState
from core.text.measure import folded, words
from tasksets import scorers
from tasksets.scorers import Gold, JudgeGold, RulesGold
from tasksets.scorers.base import wrong
from tasksets.scorers.judge import picked_answer
from tasksets.scorers.reading import ReadGold, before_next_question
from tasksets.scorers.rules import grade_constraints

_PARTIAL = 0.5
# A prompt this short may well occur inside a real answer.
_FEW_WORDS = 3
# Stored with each gold. Those of version 0.1, whose scorers were often wrongly inferred, lack it.
_REVISION = {"revision": 2}


def is_outdated(gold_json: Mapping[str, object]) -> bool:
    return "revision" not in gold_json


class Case(Frozen):
    id: str = ""
    task: Task
    gold: Gold
    category: str = ""
    gold_passages: tuple[str, ...] = ()
    template: str = ""
    """The generator's template, by which the splits are kept apart."""
    reference: str | None = None
    """A full-marks reply for the audit, where the gold alone would break the task's constraints."""

    @model_validator(mode="after")
    def _has_a_measure(self) -> Self:
        if isinstance(self.gold, RulesGold) and not self.task.constraints:
            raise ValueError("the rules scorer needs constraints")
        return self

    @classmethod
    def restore(cls, task: Task, gold_json: Mapping[str, object]) -> Self:
        """The inverse of `gold_json`."""
        fields = {name: value for name, value in gold_json.items() if name not in _REVISION}
        try:
            return cls.model_validate({**fields, "task": task})
        except ValidationError as error:
            raise InputError(f"The stored gold answer cannot be read: {explain(error)}.") from None

    def gold_json(self) -> Mapping[str, object]:
        return self.model_dump(mode="json", exclude={"task"}) | _REVISION

    @property
    def expected(self) -> str:
        """The gold answer in words, for whoever decides an unclear reply."""
        gold = self.gold
        if isinstance(gold, scorers.ChoiceGold) and gold.options[gold.value]:
            return f"{gold.value} ({gold.options[gold.value]})"
        if isinstance(gold, scorers.NumberGold):
            return f"{gold.value} {gold.unit}".strip() + f", within {gold.tolerance:g}" * bool(gold.tolerance)
        if isinstance(gold, scorers.TextGold):
            return ", also called ".join((gold.value, *gold.aliases))
        if gold.kind == "no-gold":
            return "whatever answers the task correctly"
        return gold.value if isinstance(gold, scorers.MathGold) else gold.example() or ""

    @property
    def needs_judge(self) -> bool:
        return isinstance(self.gold, JudgeGold)

    @property
    def needs_end(self) -> bool:
        """It is scored by the state that a run leaves, whatever the answer says."""
        return isinstance(self.gold, scorers.CustomGold) and bool(self.gold.of_end)

    def with_rules_given(self) -> Self:
        """The case with IFEval's instructions handed to the recipe, which the benchmark does not do."""
        if not isinstance(self.gold, scorers.IfevalGold):
            return self
        rules = [rule for rule in self.gold.rules() if rule not in self.task.constraints]
        return self.replace(task=self.task.replace(constraints=(*rules, *self.task.constraints)))

    def score(self, answer: str | None, end: EndState | None = None) -> Score:
        """Score a bare answer or a whole reply. Raises InputError where a model must judge."""
        answer = answer or ""
        if isinstance(self.gold, scorers.CustomGold) and self.needs_end:
            return self.gold.grade_end(answer, end)
        try:
            if self.gold.published:
                return self.gold.grade(answer if len(answer) <= limits.REPLY_CHARS else "", self.task)
            lenient = isinstance(self.gold, scorers.KeywordsGold) and self.gold.mode == "lenient"
            if lenient or self.needs_judge:
                return self.gold.grade(answer, self.task)
            if refusal := self._refusal(answer):
                return refusal
            content = answer if isinstance(self.gold, RulesGold) else self._own_words(answer)
            return self.with_constraints(self.gold.grade(content, self.task), answer)
        except TimeoutError:
            return wrong(f"A pattern of this task took over {limits.REGEX_SECONDS} s to match the answer.")

    async def judge(self, answer: str | None, model: Model, model_name: str, num_ctx: int = 8192) -> Score:
        """Score any case, calling the model only if it `needs_judge` or rules cannot read the reply.

        `num_ctx` is the run's own, since another would make Ollama load the model again.
        """
        answer = answer or ""
        if not isinstance(self.gold, JudgeGold):
            score = await asyncio.to_thread(self.score, answer)
            return (await self._read(answer, model, model_name, num_ctx) if score.unclear else None) or score
        if refusal := self._refusal(answer):
            return refusal
        return self.with_constraints(await self.gold.ask(answer, self.task, model, model_name), answer)

    async def _read(self, answer: str, model: Model, model_name: str, num_ctx: int) -> Score | None:
        """The model says what the reply's answer is, and Python whether that is right."""
        gold, task = self.gold, self.task
        reply, labelled = before_next_question(self._own_words(answer), task.prompt)
        reply = reply if labelled else self._own_words(answer)
        if not isinstance(gold, ReadGold) or await asyncio.to_thread(gold.hedges, reply, task):
            return None
        try:
            picked = await picked_answer(reply, task, gold.form, model, model_name, num_ctx)
        except RunError:  # The trial has its result, and `gemento review` can take it up.
            return None
        score = await asyncio.to_thread(gold.grade, picked, task)
        if not picked or score.unclear or not gold.offers(picked, reply, task):
            return None
        reason = f"As the model {model_name} reads the reply: {score.reason}"
        score = score.replace(reason=reason, decided_by=f"{READ_BY}{model_name}")
        return self.with_constraints(score, answer)

    def _own_words(self, answer: str) -> str:
        """The answer without a copy of the prompt, whose words would count as its own."""
        prompt = self.task.prompt.strip()
        if len(prompt.split(maxsplit=_FEW_WORDS)) <= _FEW_WORDS:
            return answer
        if prompt in answer:
            return answer.replace(prompt, "\n")
        text, prompt = folded(answer), folded(prompt)
        return text.replace(prompt, "\n") if prompt in text else answer

    def _refusal(self, answer: str) -> Score | None:
        if not answer.strip():
            return wrong("There is no answer.")
        if len(answer) > limits.REPLY_CHARS:
            return wrong(f"The answer is over {limits.REPLY_CHARS:,} characters long.")
        own = self._own_words(answer)
        # Rules ask nothing of the content, so "Sure:" and the prompt would keep most of them.
        least = _FEW_WORDS if isinstance(self.gold, RulesGold) else 1
        if folded(answer) == folded(self.task.prompt) or (own != answer and len(words(own)) < least):
            return wrong("The answer only repeats the prompt.")
        return None

    def with_constraints(self, content: Score, answer: str) -> Score:
        """Right content that breaks a stated rule is partial."""
        if isinstance(self.gold, RulesGold):
            return content
        form = grade_constraints(answer, self.task)
        if not form.failure:
            return content
        reason = f"{content.reason} {form.reason}"
        failure = content.failure if content.unclear else form.failure
        return content.replace(value=min(content.value, _PARTIAL), reason=reason, failure=failure)
