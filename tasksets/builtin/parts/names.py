"""Invented names, so that no answer can come from a model's memory."""

from collections.abc import Iterable

from tasksets.builtin.parts.seeded_random import SeededRandom


def words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


FIRST = words(
    "Amara Bruno Carla Dmitri Elena Farid Greta Hugo Ines Jonas Keiko Lars Mira Nadia Omar Priya Quentin "
    "Rosa Samir Tessa Umar Vera Wendell Ximena Yusuf Zofia Anders Bianca Cormac Delia Emeka Freya Gideon "
    "Hana Ivan Jolene Kofi Leila Mateo Noor"
)
LAST = words(
    "Abara Brandt Castell Dunmore Eskola Farrow Galvin Holt Ibarra Jessop Kovac Lindqvist Marlow Novak "
    "Okafor Pellow Quill Rasmus Sorrel Tanaka Ulmer Varga Whitlock Yardley Zeller Ashdown Bexley Corrigan "
    "Delacroix Ekdahl Fenwick Garrido Haddad Iversen Joshi Kessler Lomax Moreau Nakamura Oduya"
)
STEMS = words(
    "Alder Bram Cold Dun Elm Fern Gars Hazel Ing Kel Lang Marl Nether Oak Pen Raven Sel Thorn Ull Wend "
    "Yar Ask Brack Cran Dray Esk Fox Glen Harl Kirk"
)
ENDINGS = words("wick ford mere stead combe holme bury thorpe dale mouth field haven")
ADJECTIVES = words(
    "Amber Silver Northern Quiet Golden Scarlet Wandering Iron Morning Winter Hidden Copper Distant Bright "
    "Restless Emerald Humble Velvet Western Patient"
)
NOUNS = words(
    "Heron Lantern Otter Compass Thistle Falcon Meadow Anchor Willow Comet Badger Harp Swallow Beacon "
    "Marten Orchid Curlew Crown Juniper Spindle"
)
BRANDS = words("son ley ton man by well")
TRADES = ("Works", "and Sons", "Partners", "Holdings", "Brothers", "Supply", "Trading", "Industries")
WEEKDAYS = words("Monday Tuesday Wednesday Thursday Friday")
MONTHS = words("January February March April May June July August September October November December")


def person(rng: SeededRandom) -> str:
    return f"{rng.pick(FIRST)} {rng.pick(LAST)}"


def people(rng: SeededRandom, count: int) -> list[str]:
    """Full names that share neither a first name nor a surname."""
    return [" ".join(name) for name in zip(rng.sample(FIRST, count), rng.sample(LAST, count), strict=True)]


def town(rng: SeededRandom) -> str:
    return rng.pick(STEMS) + rng.pick(ENDINGS)


def towns(rng: SeededRandom, count: int) -> list[str]:
    return [stem + rng.pick(ENDINGS) for stem in rng.sample(STEMS, count)]


def title(rng: SeededRandom) -> str:
    """A name for a boat, an inn or a book."""
    return f"{rng.pick(ADJECTIVES)} {rng.pick(NOUNS)}"


def firm(rng: SeededRandom) -> str:
    return f"{rng.pick(STEMS)}{rng.pick(BRANDS)} {rng.pick(TRADES)}"


def months_in_order(rng: SeededRandom, count: int) -> list[str]:
    return [MONTHS[month] for month in sorted(rng.distinct(0, 11, count))]


def listed(items: list[str] | tuple[str, ...], last: str = "and") -> str:
    """`a, b and c`."""
    return f"{', '.join(items[:-1])} {last} {items[-1]}" if len(items) > 1 else items[0]


def bulleted(lines: Iterable[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)
