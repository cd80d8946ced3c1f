"""Whether a reply has a form that must be kept, so that its conclusion may not be cut out of it."""

from core.engine.scope import Scope
from core.plugins.declare import condition
from core.protocols.task import Task
from core.text.sentences import sentences


def stays_whole(reply: str, task: Task) -> bool:
    """Under rules of form, with functions on offer or with a block of code, all of a reply is its answer."""
    return bool(task.constraints or task.functions) or "```" in reply


@condition
def system_sets_form(ctx: Scope) -> bool:
    """A system message that does more than say who the model is may ask for a form, in any language."""
    texts = (
        ctx.recipe.system,
        *(message.content for message in ctx.task.history if message.role == "system"),
    )
    return any(not sentence.startswith("You are ") for text in texts for sentence in sentences(text))
