"""Bytes to text, in the encodings that people save files in."""

from core.errors import InputError

# Most likely first: a short file often reads equally well in several code pages.
_UNICODE = ("utf_8", "utf_16", "utf_32")
_CODE_PAGES = ("cp1252", "cp932", "cp949", "gb18030", "cp950", "cp1251", "cp1250", "cp1253", "cp1254")
_ENCODINGS = (*_UNICODE, *_CODE_PAGES)


def decode(data: bytes, name: str) -> str:
    """The text of the file called `name`, with `\\n` for every line ending."""
    from charset_normalizer import CharsetMatch, from_bytes

    def doubt(match: CharsetMatch) -> tuple[bool, float, float, int]:
        rank = min(_ENCODINGS.index(encoding) for encoding in match.could_be_from_charset)
        return rank >= len(_UNICODE), round(match.chaos, 1), -round(match.coherence, 1), rank

    # No threshold on disorder: tables, code and formulas are untidy, yet they are text.
    matches = from_bytes(
        data, cp_isolation=list(_ENCODINGS), threshold=float("inf"), preemptive_behaviour=False
    )
    best = min(matches, key=doubt, default=None)
    if best is None or "\0" in str(best):
        raise InputError(f"{name} is not text in a known encoding.", "Save it as UTF-8 text.")
    return str(best).removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
