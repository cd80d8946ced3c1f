"""An update, such as `Ana -= 5; Ben += 5`. It is written like Python, but is only parsed and never run."""

import ast
import keyword
import operator
import warnings
from collections.abc import Callable, Collection, Mapping
from fractions import Fraction
from typing import Any

import regex

from core.text.numbers import number_text
from tools.techniques.shared.words import Words, is_number, meant_by, mentioned

Value = Fraction | str
Values = Mapping[str, Value]

NOTHING = "pass"
UNDO = "undo"
"""Takes back what the sentence before did."""

_LONGEST = 2000
_MOST_BITS = 1000
_OPERATORS: dict[type[ast.AST], Callable[[Any, Any], Any]] = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv, ast.Mod: operator.mod,
    ast.Lt: operator.lt, ast.LtE: operator.le, ast.Gt: operator.gt, ast.GtE: operator.ge,
}  # fmt: skip
_FUNCTIONS: dict[str, Callable[..., Any]] = {"min": min, "max": max, "abs": abs, "int": int}
_PLAIN_WORD = rf"(?!(?:{'|'.join(keyword.kwlist)})\b)\w+"
_SPACED_NAME = regex.compile(rf"""("[^"]*"|'[^']*')|\b(?!\d){_PLAIN_WORD}(?: {_PLAIN_WORD})+""")
_COMMA_BEFORE_ASSIGNMENT = regex.compile(r"(?<==[^=;\n]*), *(?=\w+ *[-+*/]?=(?!=))")


class UpdateError(ValueError):
    """The message says what is wrong with the update."""


class _Flattener(ast.NodeTransformer):
    """Models like to keep the values in a dictionary. Its keys are then the names."""

    def visit_Assign(self, node: ast.Assign) -> ast.AST | list[ast.Assign]:
        if not isinstance(node.value, ast.Dict):
            return self.generic_visit(node)
        pairs = zip(node.value.keys, node.value.values, strict=True)
        return [ast.Assign([_key_as_name(node.targets[0], key)], self.visit(value)) for key, value in pairs]

    def visit_Subscript(self, node: ast.Subscript) -> ast.Name:
        return _key_as_name(node.value, node.slice)


def _key_as_name(table: ast.expr, key: ast.expr | None) -> ast.Name:
    match key:
        case ast.Constant(int(number)) if isinstance(table, ast.Name):
            return ast.Name(f"{table.id}_{number}", ast.Load())
        case ast.Constant(str(text)) if (name := "_".join(text.split())).isidentifier():
            return ast.Name(name, ast.Load())
    raise ValueError("no name")


def parse(update: str) -> ast.Module:
    if len(update) > _LONGEST:
        raise UpdateError(f"it is longer than {_LONGEST:,} characters")
    joined = _SPACED_NAME.sub(lambda found: found[1] or found[0].replace(" ", "_"), update.strip())
    try:
        with warnings.catch_warnings(action="ignore"):
            tree: ast.Module = _Flattener().visit(ast.parse(_COMMA_BEFORE_ASSIGNMENT.sub("; ", joined)))
            return ast.fix_missing_locations(tree)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise UpdateError("it is not a row of assignments") from None


def written(tree: ast.Module) -> str:
    """On one line, unless it has a condition."""
    text = ast.unparse(tree) or NOTHING
    return text if any(isinstance(one, ast.If) for one in tree.body) else text.replace("\n", "; ")


def checked(
    update: str, values: Values, undo: str, sentence: Words = (), common: Collection[str] = ()
) -> str:
    """The update with each name as the state spells it. Raises UpdateError unless it can be applied."""
    tree = parse(update)
    try:
        for node in names_in(tree, values):
            node.id = meant_by(node.id, values, sentence, common)
        text = written(tree)
    except RecursionError:
        raise UpdateError("it is nested too deeply") from None
    changed = changes(text, values, undo)
    if sentence and changed.keys() & values.keys() and _invents_a_value(tree, values, sentence):
        raise UpdateError("it starts from a value that the sentence does not give")
    used, given = {node.id for node in names_in(tree, values)} & values.keys(), mentioned(values, sentence)
    if given and used and used.isdisjoint(given):
        raise UpdateError("it is about other names than the sentence is")
    return text


def _invents_a_value(tree: ast.Module, values: Values, sentence: Words) -> bool:
    """No prompt shows a value, so `vat = 52 + 8` for "8 were added" starts from a guess."""
    told = {Fraction(word) for word in sentence if is_number(word)}
    sources = [
        one.value for one in tree.body if isinstance(one, ast.Assign) and not names_in(one.value, values)
    ]
    parts = (part for source in sources for part in ast.walk(source))
    numbers = (_value(part, values) for part in parts if isinstance(part, ast.Constant))
    return bool(told) and any(isinstance(one, Fraction) and one not in {0, *told} for one in numbers)


def names_in(tree: ast.AST, known: Collection[str]) -> list[ast.Name]:
    own = {UNDO, *_FUNCTIONS}.difference(known)
    return [node for node in ast.walk(tree) if isinstance(node, ast.Name) and node.id not in own]


def changes(update: str, values: Values, undo: str = NOTHING) -> dict[str, Value]:
    """The values that are new or different afterwards. `undo` is the update that `undo` stands for."""
    after = dict(values)
    try:
        _apply(parse(update).body, after, undo)
    except (ArithmeticError, TypeError, RecursionError):
        raise UpdateError("its arithmetic cannot be done") from None
    return {name: value for name, value in after.items() if values.get(name) != value}


def setting(values: Values) -> str:
    """The update that gives these values."""
    return "; ".join(f"{name} = {shown(value)}" for name, value in values.items()) or NOTHING


def shown(value: Value) -> str:
    return repr(value) if isinstance(value, str) else number_text(value)


def _apply(statements: list[ast.stmt], values: dict[str, Value], undo: str) -> None:
    for statement in statements:
        match statement:
            case ast.Pass():
                pass
            case ast.Expr(ast.Name("undo") | ast.Call(ast.Name("undo"))):
                _apply(ast.parse(undo).body, values, NOTHING)
            case ast.If(test, body, otherwise):
                _apply(body if _value(test, values) else otherwise, values, undo)
            case ast.AugAssign(ast.Name(name), sign, amount):
                values[name] = _calculate(sign, values.get(name, Fraction(0)), _value(amount, values))
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(sources)) if len(targets) == len(sources):
                pairs = {_target(t): _value(s, values) for t, s in zip(targets, sources, strict=True)}
                values |= _traded(pairs, values)
            case ast.Assign(targets, source):
                values |= dict.fromkeys(map(_target, targets), _value(source, values))
            case _:
                raise UpdateError(f"`{ast.unparse(statement)}` is not an assignment")


def _traded(pairs: Values, values: Values) -> Values:
    """Where those who swap are values and not names, as in `hat = 'Kim'`, they swap wherever they stand."""
    texts = {name.replace("_", " "): value for name, value in pairs.items()}
    if pairs.keys() & values.keys() or set(texts) != set(texts.values()):
        return pairs
    if not texts.keys() <= set(values.values()):
        raise UpdateError("it swaps names that have no value")
    return {name: texts[held] for name, held in values.items() if isinstance(held, str) and held in texts}


def _target(node: ast.expr) -> str:
    if not isinstance(node, ast.Name):
        raise UpdateError(f"`{ast.unparse(node)}` is not a plain name")
    return node.id


def _value(node: ast.expr, values: Values) -> Value:
    match node:
        case ast.Constant(str(text)):
            return text
        case ast.Constant(int(number)):
            return _number(number)
        case ast.Constant(float(number)) if number < float("inf"):
            return _number(Fraction(repr(number)))
        case ast.Constant(None):
            return ""
        case ast.Name(name):  # A word that names no value is a text without its quotes.
            return values.get(name, name.replace("_", " "))
        case ast.BinOp(left, sign, right):
            return _calculate(sign, _value(left, values), _value(right, values))
        case ast.UnaryOp(ast.USub(), operand):
            return -_number(_value(operand, values))
        case ast.UnaryOp(ast.Not(), operand):
            return Fraction(not _value(operand, values))
        case ast.Compare(left, [ast.Eq() | ast.NotEq() as test], [right]):
            return Fraction((_value(left, values) == _value(right, values)) == isinstance(test, ast.Eq))
        case ast.Compare(left, [test], [right]):
            return _calculate(test, _value(left, values), _value(right, values))
        case ast.IfExp(condition, then, otherwise):
            return _value(then if _value(condition, values) else otherwise, values)
        case ast.Call(ast.Name(name), arguments, []) if name in _FUNCTIONS:
            return _number(_FUNCTIONS[name](*(_number(_value(one, values)) for one in arguments)))
    raise UpdateError(f"`{ast.unparse(node)}` is not a number or a text")


def _calculate(sign: ast.AST, left: Value, right: Value) -> Fraction:
    if type(sign) not in _OPERATORS:
        raise UpdateError("it has an operator other than + - * / // % and comparisons")
    return _number(_OPERATORS[type(sign)](_number(left), _number(right)))


def _number(value: Value | int) -> Fraction:
    if isinstance(value, str):
        raise UpdateError(f"{value!r} is not a number")
    number = Fraction(value)
    if max(number.numerator.bit_length(), number.denominator.bit_length()) > _MOST_BITS:
        raise UpdateError("a number has grown too long")
    return number
