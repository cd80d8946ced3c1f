"""The words of a text that carry its meaning."""

from core.text.terms import tokenize

_FUNCTION_WORDS = frozenset(
    tokenize(
        "a an the of in on at to for from by with and or is are was were be been has have had do does"
        " did it its this that there which who whom whose what when where how many much as"
    )
)


def content_terms(text: str) -> set[str]:
    return set(tokenize(text)) - _FUNCTION_WORDS
