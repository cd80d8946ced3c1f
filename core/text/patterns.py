"""Regular expressions from task files, which must not hang the lab."""

import math
import re
from typing import Annotated

from pydantic import AfterValidator

from core.basics import limits

_MOST_REPEATS = 100_000
_REPEAT = re.compile(r"([)}]?)\s*\{(\d{1,12})")


def valid_pattern(pattern: str) -> str:
    """Give the pattern back, or raise ValueError."""
    import regex

    if len(pattern) > limits.EXPRESSION_CHARS:
        raise ValueError(f"a pattern may have at most {limits.EXPRESSION_CHARS} characters")
    # Counted repeats are unrolled on compiling, where no time limit applies, and nested ones multiply.
    repeats = [(bool(group), int(times) or 1) for group, times in _REPEAT.findall(pattern)]
    inner = max((times for nested, times in repeats if not nested), default=1)
    if inner * math.prod(times for nested, times in repeats if nested) > _MOST_REPEATS:
        raise ValueError(f"the pattern {pattern!r} repeats more than {_MOST_REPEATS} times")
    try:
        regex.compile(pattern)
    except (regex.error, RecursionError, OverflowError) as error:
        raise ValueError(f"{pattern!r} is not a regular expression ({error})") from None
    return pattern


Pattern = Annotated[str, AfterValidator(valid_pattern)]


def found(pattern: str, text: str, *, whole: bool = False, ignore_case: bool = False) -> bool:
    """Whether the pattern matches. Raises TimeoutError when it runs away."""
    import regex

    match = regex.fullmatch if whole else regex.search
    flags = regex.IGNORECASE if ignore_case else 0
    return match(pattern, text, flags=flags, timeout=limits.REGEX_SECONDS) is not None
