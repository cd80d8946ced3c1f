"""The prose of a county chronicle, in which the long-document facts are hidden."""

import re
from collections.abc import Callable, Collection

from tasksets.builtin.parts import names
from tasksets.builtin.parts.seeded_random import SeededRandom

# A paragraph keeps to one topic. `{a|b}` is a choice of wording.
TOPICS = (
    (
        "The {weekly|covered|autumn} market at {town} {drew|attracted} about {count} {visitors|buyers} "
        "in {month}.",
        "{person} kept a stall there for {few} years, selling "
        "{cheese|rope|lamp oil|seed potatoes|woollen cloth}.",
        "Traders from {village} {complained|remarked} that the best pitches always went to the same "
        "families.",
        "A {dispute|quarrel} over {weights|tolls|opening hours} was settled by {other} after {few} days "
        "of talks.",
        "Prices {rose|fell} {sharply|slowly} once {firm} began sending its own wagons.",
        "By evening the square was {swept and empty|full of straw and broken crates|left to the pigeons}.",
        "Those who stayed late usually ate at the {title}, where the {soup|pie|bread} was cheap.",
    ),
    (
        "In {year} the river {burst its banks|rose without warning} just below {town}.",
        "Some {count} {sandbags|sheep|sacks of grain} were moved to higher ground overnight.",
        "{person} {rowed|waded} from door to door and later wrote an account of the week.",
        "The road to {village} stayed shut until {month}, and the post came by {boat|pony|a long detour}.",
        "{firm} lent {pumps|timber|horses} and asked for no payment.",
        "A mark on the wall of the {chapel|granary|school} still shows how high the water came.",
        "{other} {argued|insisted} that the old drains had been neglected for {few} years.",
    ),
    (
        "The school at {town} {reopened|gained a second classroom|changed its timetable} in {year}.",
        "{person} gave lessons in {geometry|drawing|history|singing} and was thought "
        "{strict|patient|eccentric}.",
        "Children from {village} walked {few} miles each way, {whatever the weather|except at harvest}.",
        "A gift of {count} {books|slates|pencils} arrived from {firm} one {month}.",
        "The inspector, {other}, found the rooms {cold but orderly|cheerful but crowded|in need of paint}.",
        "Former pupils mostly remember the {smell of the stove|long prize days|walnut tree in the yard}.",
        "The end of term was marked by a play called {title}.",
    ),
    (
        "The council of {town} met on a {wet|bitter|warm} {weekday} to discuss "
        "{street lighting|the new cemetery|a footpath}.",
        "{person} spoke for {few} minutes {against the plan|in favour of delay|about the cost}.",
        "A petition with {count} signatures was {read aloud|laid on the table|ruled out of order}.",
        "The minutes, taken by {other}, "
        "{say little about the shouting|run to many pages|end in mid-sentence}.",
        "An estimate from {firm} was {thought too high|accepted with reluctance|sent back for revision}.",
        "Nothing more was done until {month}, when {village} raised the same matter.",
        "Most members agreed {only|at least} that the {roof|clock|boiler} of the hall needed attention.",
    ),
    (
        "The path from {town} to {village} "
        "{climbs through beech woods|follows an old canal|crosses open moor}.",
        "{person} counted {count} {starlings|lapwings|orchids|moths} along it in {year}.",
        "Walkers are advised to allow {few} hours and to {carry water|shut every gate|avoid the marsh}.",
        "In {month} the {hedges|verges|slopes} are at their best, though the ground can be {soft|slippery}.",
        "A bench near the top was put up in memory of {other}.",
        "The land on either side {belongs|once belonged} to {firm}, which lets it for grazing.",
        "On a clear day one can see {the estuary|three church towers|smoke from the coast}.",
    ),
    (
        "The {summer|harvest|midwinter} fair of {year} was the {largest|wettest|noisiest} that {town} "
        "had seen.",
        "{person} took first prize for {honey|marrows|embroidery|a pair of geese}, to nobody's surprise.",
        "A band from {village} played {reels|marches|waltzes} until the lamps gave out.",
        "The raffle raised {count} pounds towards {a new pavilion|the lifeboat|winter coal for the poor}.",
        "{other} judged the {ploughing|baking|sheepdog trials} and was accused of {haste|favouritism}.",
        "The tents, hired from {firm}, took {few} men a whole {weekday} to put up.",
        "A pony named {title} {escaped twice|won the children's race|refused to leave the field}.",
    ),
    (
        "Trains first stopped at {town} in {year}, after {few} years of {lobbying|surveys|argument}.",
        "{person} looked after the {signals|ticket office|goods yard} and grew {roses|leeks|dahlias} by "
        "the platform.",
        "In a good week {count} {parcels|milk churns|crates of eggs} passed through the station.",
        "The branch to {village} "
        "{never paid its way|was often blocked by snow|closed for repairs each spring}.",
        "{firm} had a siding of its own, now {overgrown|a car park|used for storing timber}.",
        "{other} recalled that the {weekday} train {was always late|waited for regular passengers}.",
        "The waiting room {still has its fireplace|has since become a tea shop|was pulled down long ago}.",
    ),
    (
        "Farms around {town} turned from {barley|oats|flax} to {dairying|sheep|fruit} after {year}.",
        "{person} was among the first to {drain the low fields|try a steam thresher|keep written accounts}.",
        "One {dry|late|stormy} {month} cost the district some {count} {bales|bushels|lambs}.",
        "Labourers came over from {village} and slept in {barns|tents|the drill hall}.",
        "Seed and tools were bought on credit from {firm}, to be paid for within {few} months.",
        "According to {other}, the {soil|weather|rent} was to blame for most of the failures.",
        "Few of the old {hedges|barns|field names} have survived.",
    ),
)

SLOTS: dict[str, Callable[[SeededRandom], str]] = {
    "person": names.person,
    "other": names.person,
    "town": names.town,
    "village": names.town,
    "firm": names.firm,
    "title": names.title,
    "year": lambda rng: str(rng.between(1840, 1990)),
    "count": lambda rng: str(rng.between(110, 990)),
    "few": lambda rng: rng.pick(("three", "four", "five", "six", "seven", "nine", "twelve")),
    "month": lambda rng: rng.pick(names.MONTHS),
    "weekday": lambda rng: rng.pick(names.WEEKDAYS),
}
_SLOT = re.compile(r"\{([^}]*)\}")


def prose(rng: SeededRandom, words: int, reserved: Collection[str]) -> list[list[str]]:
    """Paragraphs of about so many words in all, and at least one."""
    paragraphs: list[list[str]] = []
    while words > 0 or not paragraphs:
        paragraphs.append(_paragraph(rng, reserved))
        words -= len(" ".join(paragraphs[-1]).split())
    return paragraphs


def _paragraph(rng: SeededRandom, reserved: Collection[str]) -> list[str]:
    """The sentences of one paragraph. No reserved name occurs in it, so it cannot change an answer."""

    def fill(slot: re.Match[str]) -> str:
        if slot[1] not in SLOTS:
            return rng.pick(slot[1].split("|"))
        return fresh(rng, SLOTS[slot[1]], reserved)

    opening, *rest = rng.pick(TOPICS)
    return [_SLOT.sub(fill, line) for line in (opening, *rng.sample(rest, rng.between(3, 5)))]


def fresh(rng: SeededRandom, draw: Callable[[SeededRandom], str], taken: Collection[str]) -> str:
    while (name := draw(rng)) in taken:
        pass
    return name
