"""Evaluating and comparing formulas without rounding or overflow."""

import math
from collections.abc import Mapping
from fractions import Fraction
from functools import cache, lru_cache
from numbers import Integral, Real
from typing import Any

import mpmath
import sympy
from sympy import Expr
from sympy.core.evalf import PrecisionExhausted

from bounds.core.errors import InputError

_MOST_EXACT_BITS = 200_000  # a larger power is computed in floating point, with digits to spare
LARGEST_EXPONENT = sympy.Integer(10) ** 100  # a larger one takes seconds at each evaluation, and is not tried


def number(value: Any) -> Expr:
    """A Python, NumPy or SymPy number as an exact SymPy one. A float stands for its shortest decimal."""
    if isinstance(value, sympy.Basic):
        return value
    if isinstance(value, Integral | Fraction):
        return sympy.Rational(int(value.numerator), int(value.denominator))
    if not isinstance(value, Real):
        raise InputError(f"{value!r} is not a number or a SymPy expression")
    if math.isfinite(value):
        return number(Fraction(repr(float(value))))
    if math.isnan(value):
        return sympy.nan
    return sympy.oo if float(value) > 0 else -sympy.oo


def formula(value: Any) -> Expr:
    """A number or a SymPy expression, with its floats made exact. Text is refused, never parsed."""
    expression = number(value)
    return expression.xreplace({rounded: number(float(rounded)) for rounded in expression.atoms(sympy.Float)})


def symbols_of(*expressions: Expr) -> dict[str, sympy.Symbol]:
    """The free symbols, by name and in order."""
    return dict(sorted({symbol.name: symbol for each in expressions for symbol in each.free_symbols}.items()))


def evaluate(expression: Expr, values: Mapping[str, Expr]) -> Expr:
    """Put in the values, by symbol name. The result is exact wherever that is affordable."""
    if expression.is_Symbol:
        return values[expression.name]
    if not expression.args:
        return expression
    if isinstance(expression, sympy.Sum):
        return _sum(expression, values)
    if isinstance(expression, sympy.Piecewise):
        chosen = (branch for branch, condition in expression.args if evaluate(condition, values) == sympy.true)
        return evaluate(next(chosen, sympy.nan), values)
    return _apply(expression.func, [evaluate(argument, values) for argument in expression.args])


def _sum(total: sympy.Sum, values: Mapping[str, Expr]) -> Expr:
    closed = closed_form(total)
    if not closed.has(sympy.Sum):
        return evaluate(closed, values)
    return total.xreplace({symbol: values[symbol.name] for symbol in total.free_symbols}).doit()


def _apply(operation: Any, arguments: list[Expr]) -> Expr:
    first = arguments[0]
    if operation is sympy.Pow:
        return _power(*arguments)
    if operation is sympy.exp:
        return _power(sympy.E, first)
    if operation in (sympy.ceiling, sympy.floor) and is_finite(first) and abs(first.evalf()) > 1e40:
        return first  # SymPy gives up on rounding a number this large, and it would change no digit shown
    if operation is sympy.log and _is_tiny(first - 1):
        with mpmath.workdps(100):  # SymPy would round the argument to 1, and the logarithm to 0
            return sympy.Float(mpmath.log1p((first - 1).evalf(100)), 100)
    try:
        return operation(*arguments)
    except (TypeError, ValueError, ZeroDivisionError):  # such as the maximum of numbers that are not real
        return sympy.nan


def _is_tiny(value: Expr) -> bool:
    return is_finite(value) and abs(value.evalf(5)) < 1e-6 and sign(value) != 0


@cache
def closed_form(total: sympy.Sum) -> Expr:
    """The sum as a formula in its limits, or still as a sum if SymPy knows none."""
    return total.doit()


def _power(base: Expr, exponent: Expr) -> Expr:
    if not (is_finite(exponent) and is_finite(base)) or base in (0, 1):
        return base**exponent
    size = abs(exponent.evalf())
    if size > LARGEST_EXPONENT:
        return sympy.nan
    bits = sum(max(abs(part.p), part.q).bit_length() for part in base.atoms(sympy.Rational))
    if bits * size <= _MOST_EXACT_BITS:
        return base**exponent
    digits = 100 + min(bits, 5000) + int(size).bit_length()
    return base.evalf(digits) ** exponent.evalf(digits)


def is_finite(value: Expr | float) -> bool:
    """Whether this is a finite real number."""
    if isinstance(value, float):
        return math.isfinite(value)
    if isinstance(value, sympy.Rational):
        return True
    approximate = value.evalf(5) if isinstance(value, Expr) else sympy.nan
    return bool(approximate.is_Number and approximate.is_finite)


def sign(value: Expr | float) -> int:
    """The sign of a value: -1, 0 or 1. A number that 1,000 digits cannot tell from 0 is 0."""
    if isinstance(value, Expr) and not value.is_Number:
        try:
            value = value.evalf(15, maxn=1000, strict=True)
        except PrecisionExhausted:
            return 0
    if value > 0:
        return 1
    return -1 if value < 0 else 0


@lru_cache(maxsize=4096)  # a case's bound is asked for by its verdict, its reason and its tightness
def to_float(value: Expr | None) -> float | None:
    """The nearest float, or None if there is no finite one."""
    if value is None or not is_finite(value):
        return None
    rounded = float(value.evalf(25))
    return rounded if math.isfinite(rounded) else None


def text(value: Expr, digits: int = 6) -> str:
    """A number for people, at any magnitude. It is also valid JSON if it is finite."""
    if not is_finite(value):
        return {sympy.oo: "infinity", -sympy.oo: "-infinity"}.get(value, "undefined")
    if value.is_Integer and abs(value) < 10**15:
        return str(value)
    rounded = to_float(value)
    if rounded is not None and (abs(rounded) > 1e-300 or sign(value) == 0):
        return f"{rounded:.{digits}g}"
    return sympy.sstr(value.evalf(digits), full_prec=False)


def value_of(expression: Expr, **values: Any) -> float:
    """A formula as a float, at values given by name."""
    return float(evaluate(expression, {name: number(value) for name, value in values.items()}).evalf(25))
