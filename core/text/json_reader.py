"""Reading the JSON that small models write: fenced, wrapped in prose, full of LaTeX, or slightly broken."""

import json
import re
from collections.abc import Collection, Iterator
from typing import Any

from core.text.strings import storable_json

# LaTeX commands that begin like a JSON escape. Read as JSON, `\times` would become a tab and "imes".
_LATEX = (
    "b(?:ar|egin|eta|f|ig+[lr]?|inom|mod|oldsymbol|ot|oxed|ullet|ecause)|f(?:rac|orall|lat|box)"
    "|n(?:e|eq|eg|abla|ot|otin|u|mid|leq|geq|ewline)|r(?:angle|ceil|floor|ho|ight|ightarrow|m|vert)"
    "|t(?:an|anh|au|ext(?:bf|it|rm|tt)?|frac|heta|herefore|ilde|imes|o|op|riangle)"
)
_BACKSLASH = re.compile(rf"\\(?:(?P<latex>{_LATEX})(?![A-Za-z])|(?P<valid>u[0-9a-fA-F]{{4}}|[\"\\/bfnrt]))?")
_AMBIGUOUS = {"ne", "nu", "not", "neg", "to", "top", "tan"}
"""Also a newline or tab before an ordinary word; these count as LaTeX only between dollar signs."""
_OBJECT_START = re.compile(r"""\{\s*(?:["']|\w+\s*:)""")
_MOST_STARTS = 50
_LONGEST_REPAIR = 20_000
_DECODER = json.JSONDecoder(strict=False)


def read_object(text: str, keys: Collection[str] = ()) -> dict[str, Any] | None:
    """The JSON object in a reply, or None. Given `keys`, it must hold one of them, in any letter case."""
    for found in _objects(_BACKSLASH.sub(_protect, text)):
        if not keys:
            return found
        for candidate in (found, *(value for value in found.values() if isinstance(value, dict))):
            lowered = {key.lower(): value for key, value in candidate.items()}
            if any(key in lowered for key in keys):
                return lowered
    return None


def _protect(match: re.Match[str]) -> str:
    """Double a backslash that was meant literally."""
    if match["valid"]:
        return match[0]
    if match["latex"] in _AMBIGUOUS:
        before = match.string[max(0, match.start() - 80) : match.start()]
        if not re.search(r"\$(?![\d ])[^$\"]*$|[\w)}] $", before):
            return match[0]
    return "\\" + match[0]


def _objects(text: str) -> Iterator[dict[str, Any]]:
    """Each top-level object in turn. The first broken one is repaired, since that costs the most."""
    position, repaired = 0, False
    for _ in range(_MOST_STARTS):
        if not (start := _OBJECT_START.search(text, position)):
            return
        position = start.start() + 1
        try:
            try:
                found, position = _DECODER.raw_decode(text, start.start())
            except json.JSONDecodeError:
                found, repaired = None if repaired else _repair(text[start.start() :]), True
            if isinstance(found, dict):
                yield storable_json(found)
        except (RecursionError, ValueError):
            return


def _repair(text: str) -> object:
    import json_repair

    if len(text) > _LONGEST_REPAIR:
        return None
    found = json_repair.loads(text[: text.rfind("}") + 1 or None], skip_json_loads=True)
    return found[0] if isinstance(found, list) and found else found
