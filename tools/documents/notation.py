"""What a page shows by position or by numbering, written as plain characters."""

SCANNED = "[The rest of this page is a picture, whose text cannot be read.]"
_SIGNS = "0123456789+-−()"
_SHIFTED = {"^": str.maketrans(_SIGNS, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁽⁾"), "_": str.maketrans(_SIGNS, "₀₁₂₃₄₅₆₇₈₉₊₋₋₍₎")}
_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40}
_ROMAN |= {"x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}


def shifted(text: str, mark: str) -> str:
    """A superscript (`^`) or subscript (`_`), which must not run into the number before it."""
    word = text.strip()
    if not word.strip(_SIGNS):
        return text.translate(_SHIFTED[mark])
    if word in ("st", "nd", "rd", "th") or word[0] in "[®™*†":
        return text
    return text.replace(word, f"{mark}{word}" if word.isalpha() else f"{mark}({word})")


def numeral(number: int, style: str) -> str:
    """A list's number in one of HTML's styles: 1, a, A, i or I."""
    text = ""
    if style not in ("a", "A", "i", "I") or not 0 < number < 4000:
        return str(number)
    if style in "aA":
        text = chr(ord("a") + (number - 1) % 26) * ((number + 25) // 26)
    else:
        for letters, value in _ROMAN.items():
            text, number = text + letters * (number // value), number % value
    return text.upper() if style.isupper() else text
