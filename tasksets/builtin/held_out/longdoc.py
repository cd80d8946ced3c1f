"""Chains of facts to hide in long documents."""

from tasksets.builtin.parts.chain import Chain, Link, figure, long_documents
from tasksets.builtin.parts.names import firm, person, title, town

CHAINS = (
    Chain(
        "tower_height",
        title,
        (
            Link(
                "The picture {a} was painted by {b}.",
                "The picture {a} was framed by {b}.",
                "the painter of {a}",
                person,
            ),
            Link(
                "{a} has now settled for good in {b}.",
                "{a} once spent a holiday in {b}.",
                "the town where {a} lives",
                town,
            ),
            Link(
                "The clock tower of {a} rises {b} feet above the street.",
                "The clock tower of {a} stands {b} feet from the river.",
                "how many feet tall is the clock tower in {a}?",
                figure(62, 240),
            ),
        ),
    ),
    Chain(
        "horse_trainer",
        firm,
        (
            Link(
                "The accounts of {a} are kept by {b}.",
                "The windows of {a} are cleaned by {b}.",
                "the bookkeeper of {a}",
                person,
            ),
            Link(
                "The racehorse {b} belongs to {a}.",
                "The racehorse {b} once threw {a}.",
                "the horse owned by {a}",
                title,
            ),
            Link(
                "{a} is schooled for every race by {b}.",
                "{a} is shod before every race by {b}.",
                "who is the trainer of {a}?",
                person,
            ),
        ),
    ),
    Chain(
        "supplier_age",
        person,
        (
            Link(
                "{a} is the only child of the widow {b}.",
                "{a} is the only lodger of the widow {b}.",
                "the mother of {a}",
                person,
            ),
            Link(
                "{a} gets all the flour for the bakery from {b}.",
                "{a} gets all the coal for the bakery from {b}.",
                "the flour supplier of {a}",
                firm,
            ),
            Link(
                "{a} first opened for business in {b}.",
                "{a} first went to court in {b}.",
                "in what year did {a} start trading?",
                figure(1720, 1839),
            ),
        ),
    ),
    Chain(
        "choir_home",
        town,
        (
            Link(
                "The sick of {a} are treated by {b}.",
                "The letters of {a} are delivered by {b}.",
                "the doctor of {a}",
                person,
            ),
            Link(
                "{a} sings tenor with the {b} choir.",
                "{a} sold a piano to the {b} choir.",
                "the choir that has {a} as a member",
                title,
            ),
            Link(
                "The {a} choir holds its weekly practice in {b}.",
                "The {a} choir held its last concert in {b}.",
                "in which town does {a} rehearse?",
                town,
            ),
        ),
    ),
    Chain(
        "library_stock",
        person,
        (
            Link(
                "In a last will, {a} left everything to {b}.",
                "In a last letter, {a} apologised for everything to {b}.",
                "the heir of {a}",
                person,
            ),
            Link(
                "{a} sits in parliament as the member for {b}.",
                "{a} stood for parliament and lost in {b}.",
                "the town represented by {a}",
                town,
            ),
            Link(
                "The library at {a} has {b} volumes on its shelves.",
                "The library at {a} has {b} readers on its roll.",
                "how many books are in the library of {a}?",
                figure(1200, 9800),
            ),
        ),
    ),
)

make = long_documents(CHAINS)
