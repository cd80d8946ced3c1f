"""A first look: one short task of each kind.

Both splits borrow from the dev templates of the other sets, so looking at them gives away no test template.
"""

from tasksets.builtin.dev import arithmetic, logic, optimisation, planning, stability, synthesis
from tasksets.builtin.parts.story import word_problem
from tasksets.builtin.parts.template import Build, interleave

_TWO_STEPS = range(2, 3)
# The template of the dev split, and that of the test split.
_KINDS: dict[str, list[Build]] = {
    "arithmetic": [word_problem(story, _TWO_STEPS) for story in (arithmetic.reservoir, arithmetic.warehouse)],
    "writing": [stability.meeting_moved, stability.product_blurb],
    "extraction": [stability.flat_advert, stability.table_booking],
    "logic": [logic.pets, logic.race],
    "grounding": [stability.returns_policy, stability.room_contact],
    "format": [stability.csv_table, stability.iso_date],
    "synthesis": [synthesis.witnesses, synthesis.latest_notice],
    "workflow": [stability.checkout, stability.ticket_routing],
    "optimisation": [optimisation.three_shares, optimisation.ticket_mix],
    "planning": [planning.lone_mechanic, planning.house_build],
}
MAKERS = {
    split: interleave(**{kind: [pair[place]] for kind, pair in _KINDS.items()})
    for place, split in enumerate(("dev", "test"))
}
