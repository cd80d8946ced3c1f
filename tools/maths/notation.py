"""From the notation that models write (LaTeX, typographic signs, money) to plain tokens."""

import re
import unicodedata
from typing import Literal, NamedTuple

from core.basics import limits
from core.basics.errors import ToolError
from core.text.numbers import grouped_number


class Token(NamedTuple):
    kind: Literal["number", "name", "sign", "end"]
    text: str


_SIGNS = str.maketrans(
    dict.fromkeys("×·⋅∙∗", "*")
    | dict.fromkeys("−–—‐‑", "-")
    | dict.fromkeys("÷∕⁄", "/")
    | dict.fromkeys("$€£¥₩₹`", "")
    | {"≤": "<=", "⩽": "<=", "≦": "<=", "≥": ">=", "⩾": ">=", "≧": ">=", "≈": "="}
    | {"π": " pi ", "√": " sqrt ", "°": "*(pi/180)", "[": "(", "]": ")", "{": "(", "}": ")"}
)
_COMMANDS = (
    dict.fromkeys(["times", "cdot", "ast"], "*")
    | dict.fromkeys(["le", "leq", "leqslant"], "<=")
    | dict.fromkeys(["ge", "geq", "geqslant"], ">=")
    | dict.fromkeys(["left", "right", "displaystyle", "quad", "boxed"], " ")
    | dict.fromkeys(["dfrac", "tfrac"], " frac")
    | {"div": "/", "bmod": " mod ", "approx": "=", "lfloor": " floor(", "lceil": " ceil("}
    | {"rfloor": ")", "rceil": ")"}
)
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        # JSON reads the backslash of \times, \frac, \right and \boxed as an escape.
        (r"\t(?=imes|ext|frac)", r"\\t"),
        (r"\f(?=rac)", r"\\f"),
        (r"\r(?=ight|floor|ceil)", r"\\r"),
        (r"\x08(?=oxed|inom|mod)", r"\\b"),
        (r"\\\\", r"\\"),
        (r"\{,\}|,\\!", ","),
        (r"(?<=\d)(?:\\,|[\u00a0\u2009\u202f'’_])(?=\d{3}(?!\d))", ""),
        (r"\\(?:text|mathrm|mathbf|operatorname)\{([^{}]*)\}", r" \1 "),
        (r"\\sqrt\[(\d+)\]", r"\\root{\1}"),
        (r"_\{(\w+)\}", r"_\1"),
        (r"\\[,;:! ()\[\]]", " "),
        (r"\\(?=[%$])", ""),
        (r"\b(?:math|Math|np|numpy)\.(?=[a-z])", ""),
        (r"[⁻⁰¹²³⁴-⁹]+", r"^(\g<0>)"),
        (r"(\d*)([¼-¾⅐-⅞])", r"(0\1+\2)"),
        (r"(?<![\d./^])(\d+) ?\\[dt]?frac\{(\d+)\}\{(\d+)\}", r"(\1+\2/\3)"),
    ]
]
_TOKEN = re.compile(
    # 2e+3 is a number, but 2e+3f is a sum of two unknowns.
    r"(?P<number>(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][0-9]+|[eE][-+][0-9]+\b)?)"
    r"|(?P<name>[^\W\d]\w*)"
    r"|(?P<sign>\*\*|//|<=|>=|==|=<|=>|\S)"
)
_SYNONYMS = {"**": "^", "==": "=", "=<": "<=", "=>": ">="}
_LISTS = frozenset(["min", "max", "sum", "mean", "gcd", "lcm", "pow", "comb", "perm", "log", "mod"])


def tokenize(text: str) -> list[Token]:
    if len(text) > limits.EXPRESSION_CHARS:
        raise ToolError(
            f"The expression is longer than {limits.EXPRESSION_CHARS:,} characters.",
            "Work it out in smaller parts.",
        )
    text = _plain(text)
    tokens: list[Token] = []
    in_list = [False]
    position = 0
    while match := _TOKEN.search(text, position):
        position = match.end()
        if match["number"]:
            grouped = grouped_number(text, match.start())
            # In gcd(120,180) the comma parts two numbers; in max(1,250, 900) a spaced comma does.
            if grouped and (not in_list[-1] or ", " in text):
                position = grouped.end
            tokens.append(Token("number", text[match.start() : position].replace(",", "")))
        elif match["name"]:
            tokens.append(Token("name", match[0]))
        else:
            if match[0] == "(":
                previous = tokens[-1].text.lower() if tokens else ""
                in_list.append(previous in _LISTS or (previous == "(" and in_list[-1]))
            elif match[0] == ")" and len(in_list) > 1:
                in_list.pop()
            tokens.append(Token("sign", _SYNONYMS.get(match[0], match[0])))
    return [*tokens, Token("end", "")]


def _plain(text: str) -> str:
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    text = re.sub(r"\\([A-Za-z]+)", lambda command: _COMMANDS.get(command[1], f" {command[1]} "), text)
    return unicodedata.normalize("NFKC", text).translate(_SIGNS).strip().removesuffix(".")
