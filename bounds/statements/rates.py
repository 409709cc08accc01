"""What it takes to judge a formula with a hidden constant, which no finite run can refute."""

import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise, product
from typing import Any

import sympy
from sympy import Expr

from bounds.statements.formulas import evaluate, formula, sign, symbols_of, text
from bounds.statements.statement import Statement

C = sympy.Symbol("C", positive=True)  # the hidden constant

_RANDOM_POINTS = 150
_MOST_CORNERS = 256


@dataclass(frozen=True)
class Domination:
    """An argument that 0 <= explicit <= printed at C = `constant` (reversed for a lower bound), on all of `domain`.

    `domain` gives each symbol's (lowest, highest). A real symbol never takes a lowest value of 0.
    `via` lists the formulas that the argument passes through, from the explicit side to the printed one.
    """

    constant: Any
    domain: Mapping[sympy.Symbol, tuple[Any, Any]]
    via: Sequence[Expr] = ()

    def steps(self, explicit: Statement, printed: Statement) -> list[tuple[Expr, Expr]]:
        """The inequalities of the argument, each as (smaller, larger)."""
        chain = [explicit.bound, *self.via, printed.bound.subs(C, formula(self.constant))]
        return list(pairwise([sympy.S.Zero, *(chain[::-1] if printed.is_lower else chain)]))

    def proves(self, smaller: Expr, larger: Expr) -> bool:
        """Whether SymPy shows smaller <= larger on the whole domain, once each symbol is written in a free u >= 0."""
        free = {}
        for symbol, (low, high) in self._ranges().items():
            u = sympy.Dummy(nonnegative=True)
            free[symbol] = low + u if high == sympy.oo else (high + low * u) / (1 + u)
        difference = larger - smaller
        if difference.has(sympy.Sum):
            return False
        numerator, denominator = sympy.fraction(sympy.together(difference.xreplace(free)))
        return bool(sympy.expand(numerator).is_nonnegative and sympy.expand(denominator).is_positive)

    def points(self) -> Iterator[dict[str, Expr]]:
        """The corners of the domain and fixed points inside it, over many orders of magnitude."""
        choices = {symbol.name: _spread(symbol, *ends) for symbol, ends in self._ranges().items()}
        for corner in islice(product(*((each[0], each[-1]) for each in choices.values())), _MOST_CORNERS):
            yield dict(zip(choices, corner, strict=True))
        chooser = random.Random(0)
        for _ in range(_RANDOM_POINTS):
            yield {name: chooser.choice(each) for name, each in choices.items()}

    def objection(self, explicit: Statement, printed: Statement, values: Mapping[str, Expr]) -> str | None:
        """The step that fails at these values, if one does."""
        for smaller, larger in self.steps(explicit, printed):
            if sign(evaluate(larger, values) - evaluate(smaller, values)) < 0:
                where = ", ".join(f"{name} = {text(values[name])}" for name in symbols_of(smaller, larger))
                return f"{smaller} <= {larger} fails at {where}"
        return None

    def _ranges(self) -> dict[sympy.Symbol, tuple[Expr, Expr]]:
        return {symbol: (formula(low), formula(high)) for symbol, (low, high) in self.domain.items()}


def _spread(symbol: sympy.Symbol, low: Expr, high: Expr) -> list[Expr]:
    ten = sympy.Integer(10)
    if symbol.is_integer:
        inside = [low + offset for offset in (0, 1, 2, 5, 20, 100, ten**4, ten**6)]
    elif high == sympy.oo:
        inside = [low + ten**power for power in (-12, -6, -2, 0, 1, 3, 6)]
    else:
        inside = [low + (high - low) * share for share in (ten**-40, ten**-12, ten**-4, ten**-2, 1 / ten, 5 / ten, 1)]
    return sorted({value for value in [*inside, *([low] if low > 0 else [])] if value <= high})
