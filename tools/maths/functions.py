"""The calculator's functions: exact where the result is rational, and quick to refuse a huge one."""

import math
from collections.abc import Callable
from decimal import Context, Decimal
from fractions import Fraction
from functools import reduce

from core.basics.errors import ToolError

MOST_DIGITS = 4_000
"""Just under the longest integer that Python turns into text or reads from JSON."""
_MOST_BITS = int(MOST_DIGITS * math.log2(10))
_PRECISE = Context(prec=50)
_ROUNDED = Context(prec=40)
"""Coarser than the working precision, so that log(8, 2) comes out as 3."""
_LARGEST_EXPONENT = 10**9
"""A larger one would use up the ten spare digits of the working precision."""


def too_large() -> ToolError:
    return ToolError(f"The result needs more than {MOST_DIGITS:,} digits.", "Use smaller numbers or powers.")


def bounded(value: Fraction) -> Fraction:
    if max(value.numerator.bit_length(), value.denominator.bit_length()) > _MOST_BITS:
        raise too_large()
    return value


def to_decimal(value: Fraction, context: Context = _PRECISE) -> Decimal:
    return context.divide(value.numerator, value.denominator)


def _from_decimal(value: Decimal) -> Fraction:
    if not value.is_finite():
        raise ValueError(value)
    if abs(value.adjusted()) > MOST_DIGITS:
        raise too_large()
    return Fraction(_ROUNDED.plus(value))


def power(base: Fraction, exponent: Fraction) -> Fraction:
    if not base and exponent < 0:
        raise ZeroDivisionError
    if base < 0 and exponent.denominator % 2 == 0:
        raise ToolError("A negative number has no real even root.", "Check the sign under the root.")
    bits = math.log2(max(abs(base.numerator), base.denominator))
    if exponent.denominator == 1 and abs(exponent) * Fraction(bits) <= _MOST_BITS:
        return base**exponent.numerator
    if exponent == Fraction(1, 2):
        root = Fraction(math.isqrt(base.numerator), math.isqrt(base.denominator))
        if root * root == base:
            return root
    if abs(exponent) > _LARGEST_EXPONENT:
        raise too_large()
    # Compound interest over many periods is of modest size, though too long as an exact fraction.
    if base and abs(exponent * _ln(abs(base))) > MOST_DIGITS * math.log(10):
        raise too_large()
    size = _from_decimal(_PRECISE.power(to_decimal(abs(base)), to_decimal(exponent)))
    simple = size.limit_denominator(10**9)
    if abs(simple - size) * 10**38 < size:  # The root of 1/9 is exactly 1/3.
        size = simple
    return -size if base < 0 and exponent.numerator % 2 else size


def _ln(value: Fraction) -> Fraction:
    if value <= 0:
        raise ValueError(value)
    return Fraction(_PRECISE.ln(to_decimal(value)))


def _log(value: Fraction, base: Fraction | None = None) -> Fraction:
    return _from_decimal(to_decimal(_ln(value) / (1 if base is None else _ln(base))))


def _whole(value: Fraction, most: int | None = None) -> int:
    if value.denominator != 1:
        raise ValueError(value)
    if most is not None and abs(value) > most:
        raise too_large()
    return value.numerator


def _round(value: Fraction, places: Fraction = Fraction(0)) -> Fraction:
    """Halves go away from zero, as at school, where Python's go to the even neighbour."""
    scale = Fraction(10) ** _whole(places, MOST_DIGITS)
    return math.floor(abs(value) * scale + Fraction(1, 2)) / scale * (-1 if value < 0 else 1)


def _choices(count: Callable[[int, int], int]) -> Callable[[Fraction, Fraction], int]:
    def choose(n: Fraction, k: Fraction) -> int:
        if min(k, n - k if count is math.comb else k) * _whole(n).bit_length() > 10 * _MOST_BITS:
            raise too_large()
        return count(_whole(n), _whole(k))

    return choose


def _sum(first: Fraction, *rest: Fraction) -> Fraction:
    return reduce(lambda total, value: bounded(total + value), rest, first)


def _lcm(first: Fraction, *rest: Fraction) -> Fraction:
    return reduce(lambda a, b: bounded(Fraction(math.lcm(_whole(a), _whole(b)))), rest, first)


def _angular(function: Callable[[float], float]) -> Callable[[Fraction], Fraction]:
    def rounded(value: Fraction) -> Fraction:
        result = function(float(value))
        if abs(result) > 1e15:  # The tangent of a right angle, but for rounding.
            raise ValueError(value)
        # Dropping the last digits of a float makes sin(pi) 0 and sin(pi/6) 0.5.
        return Fraction(0) if abs(result) < 1e-15 * abs(value) < 1e-9 else Fraction(f"{result:.15g}")

    return rounded


_ANGULAR = ("sin", "cos", "tan", "asin", "acos", "atan", "degrees", "radians")
CONSTANTS = {"pi": Fraction("3.141592653589793238462643383279502884197"), "e": Fraction(_PRECISE.exp(1))}
FUNCTIONS: dict[str, Callable[..., Fraction | int]] = {
    "sqrt": lambda x: power(x, Fraction(1, 2)),
    "cbrt": lambda x: power(x, Fraction(1, 3)),
    "root": lambda degree, x: power(x, 1 / degree),
    "pow": power,
    "exp": lambda x: power(CONSTANTS["e"], x),
    "ln": lambda x: _log(x),
    "log": _log,
    "log2": lambda x: _log(x, Fraction(2)),
    "log10": lambda x: _log(x, Fraction(10)),
    "abs": abs,
    "round": _round,
    "floor": math.floor,
    "ceil": math.ceil,
    "min": lambda *values: min(values),
    "max": lambda *values: max(values),
    "sum": _sum,
    "mean": lambda *values: _sum(*values) / len(values),
    "mod": lambda a, b: a % b,
    "frac": lambda a, b: a / b,
    "gcd": lambda *values: math.gcd(*map(_whole, values)),
    "lcm": _lcm,
    "factorial": lambda n: math.factorial(_whole(n, MOST_DIGITS)),
    "comb": _choices(math.comb),
    "binom": _choices(math.comb),
    "perm": _choices(math.perm),
    **{name: _angular(getattr(math, name)) for name in _ANGULAR},
}


def apply(name: str, values: list[Fraction]) -> Fraction:
    try:
        return bounded(Fraction(FUNCTIONS[name](*values)))
    except TypeError:
        raise ToolError(
            f"{name} does not take {len(values)} values.", "Write calls like sqrt(16) or round(2.567, 2)."
        ) from None
    except (ValueError, OverflowError):
        raise ToolError(
            f"{name} is not defined for that value.", f"Check the sign and size of what is inside {name}()."
        ) from None
