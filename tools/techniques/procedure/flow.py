"""Follow a story one sentence at a time. The model says what each changes, and Python keeps the values."""

from collections import Counter

from core.basics.errors import PastLimitError
from core.engine.context import Outcome, StepContext
from core.engine.scope import Scope
from core.plugins.declare import check, flow, reply_kind, switch
from core.plugins.parts import Done
from core.text.json_reader import read_object
from tools.techniques.procedure.agreement import decided, shared
from tools.techniques.procedure.answering import excerpt
from tools.techniques.procedure.precedents import wording
from tools.techniques.procedure.reckoning import stand_ins
from tools.techniques.procedure.reuse import overturned, precedent
from tools.techniques.procedure.state import Event, Ledger
from tools.techniques.procedure.updates import setting
from tools.techniques.shared.story import MOST_EVENTS, story_of

REUSE, ASK_FIRST = switch("reuse_readings", True), switch("ask_first", False)
ASK_JUDGE, THINK = switch("ask_judge", True), switch("think_on_doubt", False)
_KIND = {"type": "object", "properties": {"kind": {"enum": ["changes", "other"]}}, "required": ["kind"]}


@flow
def follow_story(ledger: Ledger, ctx: Scope) -> str | Done:
    sentences, event = len(story_of(ctx.task).events), ledger.current
    if sentences > MOST_EVENTS:
        raise PastLimitError(
            f"The procedure has {sentences:,} sentences, over the limit of {MOST_EVENTS:,}.", "Split it."
        )
    if ledger.is_procedure is None and not ctx.switch(ASK_FIRST.name):
        return "begin"
    if not ledger.is_procedure:  # Each sentence takes a loop, and half a story gives no answer.
        return "sorter" if ledger.is_procedure is None and sentences <= ctx.recipe.budget.loops else Done()
    if event and not event.update:
        forms = ("coder", "reckoner" if stand_ins(ledger) else "clerk")
        if unasked := [role for role in forms if role not in event.readings]:
            return unasked[0]
        if not shared(ledger, event, forms_only=True):
            if ctx.switch(ASK_JUDGE.name) and "judge" not in event.readings:
                return "judge"
            if ctx.switch(THINK.name) and "thinking" not in event.readings and not shared(ledger, event):
                return "thinker"
            if ctx.ran[-1:] != ("doubt",):
                return "doubt"
    if event or ledger.previous.number < sentences:
        return "apply"
    closing = ("answerer", "sums") if ledger.values else () if ctx.switch(ASK_FIRST.name) else ("direct",)
    guessed = ", ".join(str(event.number) for event in ledger.events if event.source == "guessed")
    doubt = (
        f"No two readings agreed on these sentences, so check them: {guessed}." if guessed and closing else ""
    )
    return next((stage for stage in closing if stage not in ctx.ran), Done(why=doubt))


@reply_kind(schema=_KIND, shows=excerpt, unusable=lambda: Ledger(is_procedure=False))
def procedure_or_not(reply: str, ctx: StepContext) -> Outcome:
    if (read_object(reply, ["kind"]) or {}).get("kind") != "changes":
        return Outcome(ctx.tattoo.keep(Ledger(is_procedure=False)), "It is no procedure.")
    return _take_up(Ledger(), ctx, ["It is a procedure."])


@check
async def show_doubt(ledger: Ledger, ctx: StepContext) -> Outcome:
    """It changes nothing: it is the place for a breakpoint."""
    event = ledger.current or Event()
    readings = (f"{role}: {update or 'no update'}" for role, update in event.readings.items())
    return Outcome(ctx.tattoo, "\n".join((f"In doubt: {event.number}. {event.sentence}", *readings)))


@check
async def next_event(ledger: Ledger, ctx: StepContext) -> Outcome:
    """Apply the reading that stands, and take up the next sentence."""
    if ledger.current is None:
        return _take_up(ledger, ctx, [])
    after = ledger.applied(event := decided(ledger, ledger.current))
    changed = {name: value for name, value in after.values.items() if ledger.values.get(name) != value}
    lines = [f"{event.number}, {event.source}: {setting(changed) if changed else 'no change'}"]
    after, redone = (after, []) if event.source == "reused" else overturned(after)
    if redone:
        lines.append(f"Most readings of this wording now differ, so these are redone: {str(redone)[1:-1]}.")
    return _take_up(after, ctx, lines)


def _take_up(ledger: Ledger, ctx: StepContext, lines: list[str]) -> Outcome:
    sentences, number = story_of(ctx.task).events, ledger.previous.number + 1
    if not ledger.is_procedure:
        ledger = ledger.replace(is_procedure=True, locale=ctx.task.locale)
        lines.append(
            f"{len(sentences):,} sentences, at two or more calls each until their wording is confirmed."
        )
    if number > len(sentences):
        sources = Counter(event.source for event in ledger.events).most_common()
        counts = ", ".join(f"{count:,} {source}" for source, count in sources)
        lines.append(f"Every sentence is read: {counts}." if counts else "There is no sentence to follow.")
    else:
        sentence = sentences[number - 1]
        event = Event(
            number=number, sentence=sentence, wording=wording(sentence, ledger.values, ledger.locale)
        )
        update = precedent(ledger, event, reuse=ctx.switch(REUSE.name))
        ledger = ledger.replace(current=event.replace(update=update))
        lines.append(f"Next, {number:,} of {len(sentences):,}: {sentence}")
    return Outcome(ctx.tattoo.keep(ledger), "\n".join(lines))
