"""The formulas that Theorems 9, 10 and 16 are all built from. docs/papers/proofs/observed.md derives them.

KWIK regression predicts at a context c once it is "known". The paper's test of that is |Qc|_2 <= alpha. Wherever
`elliptical` is true, ours is meant in its place: c'Qc <= alpha.
"""

from collections.abc import Callable
from decimal import ROUND_DOWN, Context
from functools import cache
from typing import Any

import mpmath
import sympy
from sympy import Expr, Min, log, sqrt

from bounds.core.symbolic.formulas import number, symbols_of
from bounds.papers.common.letters import S, d, delta, epsilon

# The threshold, the noise's size, a bound on the coefficients' norm, and the norms that a case really has.
alpha, beta, M, x_max, theta_norm = sympy.symbols("alpha beta M x_max theta_norm", real=True)

POSITIVE_ALPHA = {"alpha is positive": alpha > 0}
DELTA_IN_RANGE = {"delta is in (0, 1]": (delta > 0) & (delta <= 1)}
UNIT_CONTEXTS = {"contexts lie in the unit ball": x_max <= 1}

TWO_NORM = "The test of known is the text's |Qc|_2 <= alpha; Algorithm 3's 1-norm is taken as a typo."
OUR_TEST = "Ours: the elliptical test c'Qc <= alpha, which is not in the paper"


def most_updates(*, elliptical: bool) -> Expr:
    """The most updates that any sequence of contexts can force."""
    if elliptical:
        return 2 * d * log(1 + 1 / log(1 + alpha)) / log(1 + alpha)
    return d / alpha**2 + d * log(1 + 2 / alpha**2)


def bias(*, elliptical: bool) -> Expr:
    """A bound on |Qc|_1 at a known context, which is what the regulariser can cost a prediction in L1."""
    if elliptical:
        return sqrt(d * alpha)
    return sqrt(d) * alpha


def noise(confidence: Expr, *, elliptical: bool) -> Expr:
    """The error from 1-sub-Gaussian noise at every known context, except with probability exp(-`confidence`)."""
    return sqrt(alpha * (2 * confidence + d * log(1 + most_updates(elliptical=elliptical) / d)))


def l1_error(chance: Expr, *, elliptical: bool) -> Expr:
    """The L1 error of every prediction of a distribution on S outcomes, except with this `chance`."""
    return bias(elliptical=elliptical) + noise(S * log(2) + log(1 / chance), elliptical=elliptical)


def abbreviations(*, elliptical: bool) -> dict[sympy.Symbol, Expr]:
    """The pieces of these formulas that a report sets on lines of their own: a statement's `where`."""
    if elliptical:
        return {sympy.Symbol("k"): 1 / log(1 + alpha)}
    return {sympy.Symbol("nbar"): most_updates(elliptical=False)}


def printed_alpha(norm: Expr, chance: Expr, b1: Expr, b2: Expr) -> Expr:
    """Theorem 16's threshold, for coefficients of this `norm`, this `chance` of failure and its constants b1, b2."""
    return Min(
        b1 * epsilon**2 / (d * norm),
        b2 * epsilon**2 / (norm * log(d / chance)),
        epsilon / (2 * norm),
        evaluate=False,
    )


# The paper leaves b1 and b2 open, so 1/32 is our choice and not the authors'.
_b = sympy.Symbol("b", real=True)
THEOREM9_ALPHA = printed_alpha(sqrt(d), delta / 2**S, _b, _b).xreplace({_b: sympy.Rational(1, 32)})


@cache
def alpha_for(error: Expr, target: float, **values: Any) -> float:
    """To three digits, the largest alpha in [1e-12, 1] at which the increasing formula `error` is at most `target`.

    `values` gives its other letters by name.
    """
    error_at = _in_mpmath(error)
    low, high = -12.0, 0.0
    for _ in range(14):
        middle = (low + high) / 2
        if error_at(alpha=float(f"{10**middle:.3g}"), **values) <= target:
            low = middle
        else:
            high = middle
    return float(f"{10**low:.3g}")


@cache
def _in_mpmath(expression: Expr) -> Callable[..., float]:
    """`value_of` for this expression, in 50 digits. Exact arithmetic would take most of the time of listing cases."""
    symbols = symbols_of(expression)
    function = sympy.lambdify(list(symbols.values()), expression, "mpmath")

    def value(**values: Any) -> float:
        with mpmath.workdps(50):
            return float(function(*(mpmath.mpf(number(values[name]).evalf(50)) for name in symbols)))

    return value


def rounded_down(value: float) -> float:
    """`value` to 12 digits, so that rounding cannot lift a computed threshold above the formula that it should meet."""
    return float(Context(prec=12, rounding=ROUND_DOWN).create_decimal_from_float(value * (1 - 1e-14)))
