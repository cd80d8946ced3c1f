"""A first look: one short task of each kind.

Both splits borrow from the dev templates of the other sets, so looking at them gives away no test template.
"""

from tasksets.builtin.dev import arithmetic, logic, optimisation, planning, synthesis
from tasksets.builtin.dev.stability import lookup, records, text
from tasksets.builtin.parts.story import word_problem
from tasksets.builtin.parts.template import interleave, templates

_TWO_STEPS = range(2, 3)

MAKERS = {
    "test": interleave(
        {
            "arithmetic": [word_problem(arithmetic.warehouse, _TWO_STEPS)],
            "writing": templates(text.product_blurb),
            "extraction": templates(records.table_booking),
            "logic": templates(logic.race),
            "grounding": templates(lookup.room_contact),
            "format": templates(text.iso_date),
            "synthesis": templates(synthesis.latest_notice),
            "workflow": templates(records.ticket_routing),
            "optimisation": templates(optimisation.ticket_mix),
            "planning": templates(planning.house_build),
        }
    ),
    "dev": interleave(
        {
            "arithmetic": [word_problem(arithmetic.reservoir, _TWO_STEPS)],
            "writing": templates(text.meeting_moved),
            "extraction": templates(records.flat_advert),
            "logic": templates(logic.pets),
            "grounding": templates(lookup.returns_policy),
            "format": templates(text.csv_table),
            "synthesis": templates(synthesis.witnesses),
            "workflow": templates(records.checkout),
            "optimisation": templates(optimisation.three_shares),
            "planning": templates(planning.lone_mechanic),
        }
    ),
}
