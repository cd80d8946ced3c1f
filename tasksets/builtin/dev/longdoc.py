"""Chains of facts to hide in long documents."""

from tasksets.builtin.parts.chain import Chain, Link, figure, long_documents
from tasksets.builtin.parts.names import firm, person, title, town

CHAINS = (
    Chain(
        "barge_cargo",
        person,
        (
            Link(
                "{a} served an apprenticeship under {b}.",
                "{a} was refused an apprenticeship by {b}.",
                "the person who trained {a}",
                person,
            ),
            Link(
                "{a} is the skipper of the barge {b}.",
                "{a} once travelled as a passenger on the barge {b}.",
                "the barge captained by {a}",
                title,
            ),
            Link(
                "Fully laden, the {a} carries {b} tonnes.",
                "With nothing aboard, the {a} weighs {b} tonnes.",
                "how many tonnes of cargo can {a} hold?",
                figure(110, 980),
            ),
        ),
    ),
    Chain(
        "head_office",
        title,
        (
            Link(
                "The novel {a} was written by {b}.",
                "The novel {a} was reviewed by {b}.",
                "the author of {a}",
                person,
            ),
            Link(
                "{a} earns a living as a clerk at {b}.",
                "{a} turned down a post as a clerk at {b}.",
                "the company that employs {a}",
                firm,
            ),
            Link(
                "{a} has its head office in {b}.",
                "{a} has a small depot in {b}.",
                "in which town are the headquarters of {a}?",
                town,
            ),
        ),
    ),
    Chain(
        "town_bridge",
        firm,
        (
            Link("{a} was set up by {b}.", "{a} was audited by {b}.", "the founder of {a}", person),
            Link("{a} was born in {b}.", "{a} was married in {b}.", "the birthplace of {a}", town),
            Link(
                "The stone bridge at {a} was finished in {b}.",
                "The stone bridge at {a} was damaged by ice in {b}.",
                "in what year did builders complete the bridge in {a}?",
                figure(1700, 1839),
            ),
        ),
    ),
    Chain(
        "inn_cook",
        town,
        (
            Link(
                "The people of {a} elected {b} as mayor.",
                "The people of {a} rejected {b} as mayor.",
                "the mayor of {a}",
                person,
            ),
            Link(
                "{a} bought the inn called the {b} and still has it.",
                "{a} often dines at the inn called the {b}.",
                "the inn owned by {a}",
                title,
            ),
            Link(
                "The meals at the {a} are prepared by {b}.",
                "The meals at the {a} are served by {b}.",
                "who is the cook at {a}?",
                person,
            ),
        ),
    ),
    Chain(
        "foundry_staff",
        person,
        (
            Link("{a} is married to {b}.", "{a} lives next door to {b}.", "the spouse of {a}", person),
            Link(
                "{a} is the managing director of {b}.",
                "{a} is a regular customer of {b}.",
                "the firm managed by {a}",
                firm,
            ),
            Link(
                "{a} has {b} workers on its payroll.",
                "{a} has {b} shareholders on its register.",
                "how many people work for {a}?",
                figure(105, 940),
            ),
        ),
    ),
)

make = long_documents(CHAINS)
