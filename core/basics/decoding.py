"""Bytes to text, in the encodings that people save files in."""

from core.basics.errors import InputError

_HINT = "Save it as UTF-8 text, or name its encoding with --encoding, such as cp1252."
# Below this, chardet has only a few signs to go by, and takes £10 for the Polish Ł10 as often as not.
_LEAST_CONFIDENCE = 0.07


def encoding_of(data: bytes, name: str = "The file") -> str:
    """The encoding that chardet finds. Raises InputError where a weak guess would change the text."""
    import chardet

    era, whole = chardet.EncodingEra.MODERN_WEB, len(data) or 1
    found = chardet.detect(data, encoding_era=era, max_bytes=whole, prefer_superset=True)
    # It names none for text that is thick with control codes, such as a log in colour.
    encoding, weak = found["encoding"] or "utf-8", found["confidence"] < _LEAST_CONFIDENCE
    if weak and data.decode(encoding, "replace") != data.decode("cp1252", "replace"):
        raise InputError(f"{name} is not UTF-8, and may be Windows-1252 or {encoding}.", _HINT)
    return encoding


def decode(data: bytes, name: str, encoding: str | None = None) -> str:
    """The text of the file called `name`, with `\\n` for every line ending."""
    encoding = encoding or encoding_of(data, name)
    try:
        text = data.decode(encoding)
    except LookupError:
        raise InputError(f"There is no text encoding {encoding!r}.", "Try utf-8, utf-16 or cp1252.") from None
    except ValueError as error:
        raise InputError(f"{name} is not text in {encoding}: {error}.", _HINT) from None
    if "\0" in text:
        raise InputError(f"{name} is not text in {encoding}: it holds null characters.", _HINT)
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
