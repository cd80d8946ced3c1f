"""Everyday tasks in the six categories of It's Not the Size."""

from tasksets.builtin.dev.stability import lookup, records, text
from tasksets.builtin.parts.template import interleave

make = interleave(
    {
        "extraction": records.EXTRACTION,
        "grounding": lookup.GROUNDING,
        "workflow": records.WORKFLOW,
        "writing": text.WRITING,
        "format": text.FORMAT,
        "web": lookup.WEB,
    }
)
