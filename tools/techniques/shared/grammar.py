"""A task's regular expression, in the small subset that model servers can turn into a grammar."""

import re

_CLASSES = {r"\d": "0-9", r"\w": "A-Za-z0-9_", r"\s": " "}
# Inside a JSON string there is no bare quotation mark, backslash or line break.
_ANY = "[ !#-Z^-~]"
_SYMBOLS = {".": _ANY, r"[^\n]": _ANY, r"\S": "[!#-Z^-~]", "(?:": "(", "^": "", "$": ""}
_TOKEN = re.compile(
    r"(?P<symbol>\[\^\\n\]|\\S|\(\?:|[.^$])|(?P<short>\\[dws])"
    r"|\[(?P<members>(?:\\[dws.]|[A-Za-z0-9 _.,:;/@#%&+=-])+)\]"
    r"|(?P<syntax>\((?!\?)|[)|]|(?:[*+?]|\{\d{1,2}(?:,\d{0,2})?\})(?![?+]))"
    r"|\\(?P<escaped>[-.()|*+?{}$/#&~ ])|(?P<literal>[A-Za-z0-9 !#%&',/:;<=>@_`~-])"
)


def string_pattern(pattern: str) -> str | None:
    """An anchored pattern whose matches all match this one too. None where it uses more than the basics."""
    pattern = re.sub(r"^\(\?[is]+\)", "", pattern)
    tokens = list(_TOKEN.finditer(pattern))
    if "".join(token[0] for token in tokens) != pattern or pattern.startswith(".*"):
        return None  # One that opens with `.*` asks for something in the reply, and gives it no form.
    return f"^({''.join(map(_rewritten, tokens))})$"


def _rewritten(token: re.Match[str]) -> str:
    if token["symbol"]:
        return _SYMBOLS[token[0]]
    if members := token["short"] or token["members"]:
        return "[" + re.sub(r"\\.", lambda escape: _CLASSES.get(escape[0], "."), members) + "]"
    return f"[{token['escaped']}]" if token["escaped"] else token[0]
