"""Bytes to text, in the encodings that people save files in."""

from typing import TYPE_CHECKING

from core.basics.errors import InputError

if TYPE_CHECKING:
    from charset_normalizer import CharsetMatch

# Most likely first: a short file often reads equally well in several code pages.
_UNICODE = ("utf_8", "utf_16", "utf_32")
_CODE_PAGES = ("cp1252", "cp932", "cp949", "gb18030", "cp950", "cp1251", "cp1250", "cp1253", "cp1254")
_ENCODINGS = (*_UNICODE, *_CODE_PAGES)


def decode(data: bytes, name: str) -> str:
    """The text of the file called `name`, with `\\n` for every line ending."""
    from charset_normalizer import from_bytes

    # No threshold on disorder: tables, code and formulas are untidy, yet they are text.
    matches = from_bytes(
        data, cp_isolation=list(_ENCODINGS), threshold=float("inf"), preemptive_behaviour=False
    )
    best = min(matches, key=_doubt, default=None)
    if best is None or "\0" in str(best):
        raise InputError(f"{name} is not text in a known encoding.", "Save it as UTF-8 text.")
    return str(best).removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _doubt(match: "CharsetMatch") -> tuple[bool, float, int]:
    """Orders the readings. The library's own order takes short Portuguese for Czech or Japanese."""
    rank = min(_ENCODINGS.index(encoding) for encoding in match.could_be_from_charset)
    if match.multi_byte_usage > 0.1 and len(match.raw) - len(str(match)) >= 3:
        lead = 0.5  # Several double-byte characters, not a stray one made from an accent.
    elif "cp1252" in match.could_be_from_charset:
        lead = 0.45
    else:
        lead = 0.44 if match.coherence or match.multi_byte_usage else 0  # Only with some sign of a language.
    return rank >= len(_UNICODE), match.chaos - match.coherence - lead, rank
