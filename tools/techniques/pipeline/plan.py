"""A plan, for the roles that carry it out."""

from core.memory.tattoo import Tattoo
from core.plugins.declare import reply_kind


@reply_kind
def plan(reply: str, tattoo: Tattoo) -> Tattoo:
    return tattoo.replace(plan=reply)
