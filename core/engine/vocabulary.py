"""The few names that belong to the engine itself. It registers them as any plug-in would."""

import json
from collections.abc import Callable
from dataclasses import replace

from pydantic import ValidationError

from core.basics.frozen import explain
from core.constraints import check_rules
from core.constraints.check import broken_rules
from core.constraints.guesses import are_guessed, is_reworking
from core.engine.call_text import calls_in
from core.engine.context import Outcome, StepContext
from core.engine.flows import concluded
from core.engine.remembered import needs_choosing
from core.engine.scope import Scope
from core.engine.state import UNCHECKED
from core.memory.tattoo import Assertion, Tattoo
from core.plugins.declare import check, condition, item_source, reply_kind
from core.plugins.parts import Done
from core.recipes.schema import FORM_CHECK

_LATER_TRY = 1e-6


@reply_kind(name="answer", answers=True)
def whole_reply(reply: str) -> str:
    return reply


@item_source(name="assertion")
def open_assertions(tattoo: Tattoo) -> list[Assertion | None]:
    """Each keeps its place, so that closing one skips no other."""
    return [assertion if assertion.status == "open" else None for assertion in tattoo.assertions]


@check
async def end_of_flow(ctx: StepContext) -> Outcome:
    return concluded(ctx.turn.done or Done(), ctx.tattoo)


@check(name=FORM_CHECK)
async def answer_form(ctx: StepContext) -> Outcome:
    """Hold the answer to the recipe's own schema, labels and rules."""
    form, tattoo = ctx.recipe.answer, ctx.tattoo
    if calls_in(ctx.answer, ctx.task):
        return Outcome(tattoo, "It calls a function. The form is for the reply that follows the result.")
    reasons = [result.reason for result in check_rules(form.all_rules, ctx.answer) if not result.passed]
    if form.model and not reasons:
        try:
            ctx.registry.of("answer model")[form.model].model_validate_json(
                json.dumps(form.parse(ctx.answer))
            )
        except ValidationError as error:
            reasons.append(f"The JSON did not fit: {explain(error)}.")
    if reasons:
        return Outcome(tattoo.replace(critique=" ".join(reasons)), " ".join(reasons), verdict="fail")
    return Outcome(
        tattoo.replace(answer=form.label_in(ctx.answer) or ctx.answer), "Rules hold.", verdict="pass"
    )


@check
async def rules_hold(ctx: StepContext) -> Outcome:
    """Fail an answer that breaks a rule. Keeping them all says nothing of its content."""
    # A rewrite must break fewer rules than the first answer to replace it.
    return _by_rules(ctx, lambda broken, rules: 1 - broken / (rules + 1) - _LATER_TRY * ctx.loop)


@check
async def constraints(ctx: StepContext) -> Outcome:
    """As `rules_hold`, but keeping them all ends the loop, and of equal answers the latest stands."""
    return replace(_by_rules(ctx, lambda broken, rules: 1 - broken / rules), settle=True)


FORM_CHECKS = (FORM_CHECK, rules_hold.__name__, constraints.__name__)


def _by_rules(ctx: StepContext, worth: Callable[[int, int], float]) -> Outcome:
    rules, earlier = ctx.task.constraints, ctx.progress.best_answer
    if are_guessed(rules) and earlier and not is_reworking(earlier, ctx.answer, rules):
        summary = "This answers something else, and a rule that was only guessed replaces no reply."
        return Outcome(ctx.tattoo, summary, verdict="fail", rank=0)
    broken = [result.reason for result in check_rules(rules, ctx.answer) if not result.passed]
    if not broken:
        return Outcome(ctx.tattoo, f"Rules hold ({len(rules)} checked).", verdict="pass")
    rank = max(UNCHECKED * worth(len(broken), len(rules)), _LATER_TRY * are_guessed(rules))
    summary = f"{len(broken)} of {len(rules)} rules broken. {' '.join(broken)}"
    return Outcome(ctx.tattoo.replace(critique=" ".join(broken)), summary, verdict="fail", rank=rank)


@condition(fixed=True)
def long_documents(ctx: Scope) -> bool:
    return ctx.state.setup.hides_documents


@condition(fixed=True)
def long_memory(ctx: Scope) -> bool:
    return needs_choosing(ctx.state)


has_documents = condition(lambda task: task.documents, name="has_documents")
has_search_results = condition(lambda task: task.search_results, name="has_search_results")
has_sources = condition(lambda task: task.documents or task.search_results, name="has_sources")
has_constraints = condition(lambda task: task.constraints, name="has_constraints")
has_claims = condition(lambda task: task.assertions, name="has_claims")
has_functions = condition(lambda task: task.functions, name="has_functions")

has_assertions = condition(lambda tattoo: tattoo.active, name="has_assertions")
has_working = condition(lambda tattoo: tattoo.working, name="has_working")
has_answer = condition(lambda tattoo: tattoo.answer is not None, name="has_answer")
has_feedback = condition(lambda tattoo: tattoo.critique or tattoo.directive, name="has_feedback")

breaks_rules = condition(lambda task, answer: broken_rules(task.constraints, answer), name="breaks_rules")
first_loop = condition(lambda loop: loop <= 1, name="first_loop")
new_answer = condition(lambda ctx: ctx.progress.answered_in == ctx.loop, name="new_answer")
attempted = condition(lambda ctx: ctx.progress.attempted_in == ctx.loop, name="attempted")
passed = condition(lambda ctx: ctx.progress.verdict == "pass", name="passed")
failed = condition(lambda ctx: ctx.progress.verdict == "fail", name="failed")
undecided = condition(lambda ctx: ctx.progress.verdict is None, name="undecided")
settled = condition(lambda ctx: ctx.progress.settled, name="settled")


@condition
def needs_answer(ctx: Scope) -> bool:
    return ctx.tattoo.answer is None or ctx.progress.verdict == "fail" or ctx.progress.edited
