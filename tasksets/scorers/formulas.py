"""Telling mathematics from the words around it, and writing it as LaTeX."""

import re

_FUNCTIONS = "sqrt|pi|theta|alpha|beta|infty|ln|log|exp|sin|cos|tan|cot|sec|csc"
_SIGNS = {"π": "pi", "θ": "theta", "∞": "infty", "×": "times", "·": "cdot", "÷": "div", "±": "pm", "∪": "cup"}
_SIGNS |= {"≤": "le", "≥": "ge", "<=": "le", ">=": "ge", "∅": "emptyset", "√": "sqrt"}
_SPOKEN = (
    (r"(?i)\b(?:the )?cube root of |∛", r"\\sqrt[3] "),
    (r"(?i)\b(?:the )?(?:square )?root (?:of )?(?=\d)", "√"),
    (r"(?<=\d) squared\b", "^2"),
    (r"(?<=\d) factorial\b", "!{}"),
    (r"(?<=\d) over (?=\d+\W*$)", "/"),
    (r"(?<=\d) cubed\b", "^3"),
    (r"(?<=\d) (?:raised )?to the power (?:of )?", "^"),
    (r"(?<=\d) times (?=pi\b|π|\\pi|√)", " "),
    (r"\binf(?:inity)?\b", "∞"),
)
# A word, unless it is a command, a function, a lone letter, or letters that touch a formula, as in 4xy.
_WORD = re.compile(
    rf"(?P<kept>\\(?:begin|end)\{{\w+\}}(?:\{{\w+\}})?|\\[a-zA-Z]+|(?:{_FUNCTIONS})(?![a-z])"
    r"|(?<=[\d^])(?!st|nd|rd|th|[ap]m)[a-z]{2}\b|(?<=[+=] )[a-z]{2}(?= [-+=]|$)|[a-z]{2}(?=\^| ?\+))"
    r"|(?:[^\W\dπθ_]-)?[^\W\dπθ_]{2,}(?:'\w+)?|\b(?:I'\w+|[aAI](?= [\w$]))|(?<=\d)\.(?=\s)|:\s|[;\n\"—]"
    r"| [-–] (?=[a-z]{3})"
)
_EDGES = " \t$*_`.,!?:'#"


def symbolic(text: str) -> str:
    """With spoken mathematics, such as "the square root of 5", in signs."""
    for pattern, replacement in _SPOKEN:
        text = re.sub(pattern, replacement, text)
    return text


def spans(text: str) -> list[tuple[int, int]]:
    """The stretches between words."""
    words = [match.span() for match in _WORD.finditer(text) if not match["kept"]]
    starts, ends = [0, *(end for _, end in words)], [*(start for start, _ in words), len(text)]
    return [(start, end) for start, end in zip(starts, ends, strict=True) if text[start:end].strip(_EDGES)]


def trimmed(formula: str) -> str:
    """Without the punctuation and unmatched brackets of the sentence around it."""
    formula = formula.replace("$", "").strip(_EDGES).lstrip("=≈ ").rstrip("-+/=([ ")
    surplus = len(re.findall(r"[(\[]", formula)) - len(re.findall(r"[)\]]", formula))
    return (formula.lstrip("(") if surplus > 0 else formula.rstrip(")") if surplus else formula).strip(_EDGES)


def formulas(text: str) -> list[str]:
    found = (trimmed(text[start:end]) for start, end in spans(text))
    return [formula for formula in found if re.search(r"\w|[∞∅]", formula)]


def latex(formula: str) -> str:
    """A formula in LaTeX, from LaTeX or from plain text such as 2√3, sqrt(x) or {1, 2}."""
    for sign, name in _SIGNS.items():
        formula = formula.replace(sign, f"\\{name} ")
    formula = re.sub(rf"(?<![\\a-zA-Z])({_FUNCTIONS})(?![a-z])", r"\\\1 ", formula).replace("°", r"^\circ")
    formula = re.sub(r"(\\sqrt(?:\[\d\])?|\^) *(?:\(([^()]*)\)|(-?\d+(?:\.\d+)?))", r"\1{\2\3}", formula)
    return re.sub(r"^\{([^{}]*)\}$", r"\\{\1\\}", formula.strip())
