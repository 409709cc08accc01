"""A bound with its hypotheses, and what both come to at given values of their symbols."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import sympy
from sympy import Expr
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from bounds.core.errors import InputError
from bounds.core.symbolic.formulas import evaluate, formula, is_finite, number, sign, symbols_of, text, to_float

RELATIVE_ROUNDING = 1e-9  # two floats this close may differ by rounding alone
ABSOLUTE_ROUNDING = 1e-12  # the same near 0, as a share of the quantity's range


def within_rounding(first: Expr, second: Expr, scale: float = 1) -> bool:
    """Whether floating point could be all that separates two numbers."""
    left, right = to_float(first), to_float(second)
    if left is None or right is None:
        return False
    return abs(left - right) <= max(RELATIVE_ROUNDING * max(abs(left), abs(right)), ABSOLUTE_ROUNDING * scale)


@dataclass(frozen=True)
class HypothesisCheck:
    """One hypothesis on one instance: whether it is met, and the numbers that say so."""

    name: str
    met: bool
    numbers: str


def is_vacuous(bound: Any, within: tuple[Any, Any], failure_probability: Any, *, lower: bool) -> bool:
    """Whether no measurement could break this bound, given the quantity's range and the chance that it may fail.

    The numbers are all floats, or all SymPy's. `failure_probability` may be None. `lower` is for a lower bound.
    """
    if failure_probability is not None and sign(failure_probability - 1) >= 0:
        return True
    end = within[0] if lower else within[1]
    if end == bound:
        return True
    room = bound - end if lower else end - bound
    if sign(room) <= 0:
        return True
    # A bound made of floats can miss the end of the range by its last digits.
    if end == 0 or not is_finite(end):
        return False
    miss = bound / end - 1
    return sign(miss + ABSOLUTE_ROUNDING) > 0 > sign(miss - ABSOLUTE_ROUNDING)  # SymPy's `abs` is far slower


@dataclass(frozen=True, kw_only=True)
class EvaluatedStatement:
    """A statement at given values of its symbols.

    marginal: a hypothesis is within rounding of changing its answer.
    hidden: a hidden constant was taken as 1.
    tolerance: how far a measurement may miss the bound, as the user allows for a part that rounds coarsely.
    """

    values: Mapping[str, Expr]
    findings: tuple[HypothesisCheck, ...]
    marginal: bool
    bound: Expr
    is_lower: bool
    within: tuple[Expr, Expr]
    failure_probability: Expr | None
    hidden: bool
    tolerance: Expr = sympy.S.Zero

    @property
    def applies(self) -> bool:
        """Whether every hypothesis is met."""
        return all(finding.met for finding in self.findings)

    @property
    def scale(self) -> float:
        """The size of the numbers whose rounding errors the quantity may carry."""
        return max(abs(to_float(end) or 0) for end in self.within) or 1.0

    @property
    def worst_end(self) -> Expr:
        """The end of the quantity's range that the bound guards against."""
        return self.within[0] if self.is_lower else self.within[1]

    @cached_property
    def is_vacuous(self) -> bool:
        """Whether no measurement could break the bound."""
        allowed = self.bound - self.tolerance if self.is_lower else self.bound + self.tolerance
        return is_vacuous(allowed, self.within, self.failure_probability, lower=self.is_lower)

    def is_broken_by(self, value: Expr) -> bool:
        """Whether this value is on the wrong side of the bound, by more than the tolerance."""
        if value == self.bound:  # both may be infinite
            return False
        excess = self.bound - value if self.is_lower else value - self.bound
        return sign(excess - self.tolerance) > 0

    @property
    def negligible(self) -> float:
        """The excess over the bound that counts as meeting it, where floats cannot be checked in fractions."""
        bound = abs(float(self.bound))
        absolute = min(ABSOLUTE_ROUNDING * self.scale, bound / 1000 if bound else RELATIVE_ROUNDING)
        return max(RELATIVE_ROUNDING * bound, absolute, float(self.tolerance))

    def is_out_of_reach(self, reach: float) -> bool:
        """Whether a run that could show no more than `reach` was sure to meet the bound."""
        return reach != math.inf and sign(number(reach) - self.bound - self.tolerance) <= 0


@dataclass(frozen=True, kw_only=True)
class Statement:
    """Under the hypotheses `assuming`, a quantity that always lies `within` a range is `at_most` or `at_least` this.

    With `failure_probability`, the quantity is random and may break the bound that often. Given alone, it bounds the
    chance of an event. With `in_expectation`, the bound is on the quantity's mean.

    `assuming` is a list of SymPy conditions, or a dict of them by name. `quantity` is LaTeX for the left-hand side.
    `says`, `source` and `reading` are plain text for the report. `where` maps symbols to pieces of a long
    formula, which the report then sets on lines of their own. `letters` says in words what each symbol means.
    """

    at_most: Any = None
    at_least: Any = None
    assuming: Any = field(default_factory=dict)
    within: tuple[Any, Any] = (-sympy.oo, sympy.oo)
    failure_probability: Any = None
    in_expectation: bool = False
    quantity: str = r"\text{quantity}"
    says: str = ""
    source: str = ""
    reading: str = ""
    where: Mapping[sympy.Symbol, Expr] = field(default_factory=dict)
    letters: Mapping[Any, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name in ("at_most", "at_least", "failure_probability"):
            if (given := getattr(self, name)) is not None:
                object.__setattr__(self, name, formula(given))
        if not all(isinstance(words, str) for words in (self.quantity, self.says, self.source, self.reading)):
            raise InputError("quantity, says, source and reading must be text")
        if not isinstance(self.letters, Mapping) or not all(isinstance(each, str) for each in self.letters.values()):
            raise InputError(f"letters must map each symbol to its meaning in words, not {self.letters!r}")
        if self.at_most is not None and self.at_least is not None:
            raise InputError("give at_most or at_least, not both; two inequalities are two parts of a claim")
        if self.bound is None:
            raise InputError("a statement needs at_most, at_least or failure_probability")
        if self.in_expectation and self.failure_probability is not None:
            raise InputError("give failure_probability or in_expectation, not both")
        if not isinstance(self.within, tuple | list) or len(self.within) != 2:
            raise InputError(f"within must be (lowest, highest), not {self.within!r}")
        object.__setattr__(self, "within", tuple(map(formula, (0, 1) if self.is_chance else self.within)))
        if self.in_expectation and any(end.is_infinite for end in self.within):
            raise InputError("in_expectation needs a finite range: give within=(lowest, highest)")
        object.__setattr__(self, "assuming", _named(self.assuming))

    @property
    def is_lower(self) -> bool:
        """Whether the bound is a lower one."""
        return self.at_least is not None

    @property
    def is_chance(self) -> bool:
        """Whether the bound is on the chance of an event."""
        return self.at_most is None and self.at_least is None

    @property
    def is_sampled(self) -> bool:
        """Whether the quantity is random, so that a case takes many trials."""
        return self.in_expectation or self.failure_probability is not None

    @property
    def bound(self) -> Expr:
        """The right-hand side, whichever keyword gave it."""
        if self.is_chance:
            return self.failure_probability
        return self.at_least if self.is_lower else self.at_most

    @cached_property
    def symbols(self) -> Mapping[str, sympy.Symbol]:
        """Every symbol that a case must give a value for, by name."""
        chance = () if self.failure_probability is None else (self.failure_probability,)
        return symbols_of(self.bound, *chance, *self.within, *self.assuming.values())

    def findings(self, values: Mapping[str, Expr]) -> tuple[HypothesisCheck, ...]:
        """The check of each hypothesis whose symbols all have one of these values."""
        stated = [
            HypothesisCheck(name, evaluate(condition, values) == sympy.true, _numbers(condition, values))
            for name, condition in self.assuming.items()
            if symbols_of(condition).keys() <= values.keys()
        ]
        return (*stated, *self._contradictions(values))

    def _contradictions(self, values: Mapping[str, Expr]) -> Iterator[HypothesisCheck]:
        """SymPy simplifies by what a symbol was declared to be, so a value that is not so meets another statement."""
        absorbed = sympy.true in self.assuming.values()  # such as x > 0, for a positive x
        for name, symbol in self.symbols.items():
            value = values.get(name)
            if value is None or not is_finite(value):
                continue
            numbers = f"{name} = {text(value)}"
            if symbol.is_integer and not within_rounding(value, sympy.Integer(round(value))):
                yield HypothesisCheck(f"{name} is a whole number", met=False, numbers=numbers)
            elif symbol.is_nonnegative and sign(value) < 0:
                yield HypothesisCheck(f"{name} is not negative", met=False, numbers=numbers)
            elif symbol.is_positive and sign(value) == 0 and absorbed:
                yield HypothesisCheck(f"{name} is positive", met=False, numbers=numbers)

    def at(self, values: Mapping[str, Expr], *, hidden: bool = False) -> EvaluatedStatement:
        """The statement at these values, by symbol name. `hidden` says that one of them is a hidden constant."""
        missing = [name for name in self.symbols if name not in values]
        if missing:
            raise InputError(f"there is no value for the symbol {', '.join(missing)}")
        chance = None if self.failure_probability is None else evaluate(self.failure_probability, values)
        evaluated = EvaluatedStatement(
            values=values,
            findings=self.findings(values),
            marginal=any(_is_marginal(condition, values) for condition in self.assuming.values()),
            bound=evaluate(self.bound, values),
            is_lower=self.is_lower,
            within=(evaluate(self.within[0], values), evaluate(self.within[1], values)),
            failure_probability=chance,
            hidden=hidden,
        )
        numbers = (evaluated.bound, *evaluated.within, chance or sympy.S.Zero)
        if evaluated.applies and not all(is_finite(each) or each in (sympy.oo, -sympy.oo) for each in numbers):
            raise InputError(f"the statement is undefined at {_numbers(self.bound, values)}; add a hypothesis")
        return evaluated


def _is_marginal(condition: Boolean, values: Mapping[str, Expr]) -> bool:
    for relation in condition.atoms(Relational):
        left, right = evaluate(relation.lhs, values), evaluate(relation.rhs, values)
        if within_rounding(left, right) and sign(left - right) != 0:
            return True
    return False


def _named(assuming: Mapping[str, Any] | Iterable[Any]) -> dict[str, Boolean]:
    if isinstance(assuming, sympy.Basic | str | bool):
        assuming = [assuming]
    named = dict(assuming) if isinstance(assuming, Mapping) else {str(each): each for each in assuming}
    for condition in named.values():
        if not isinstance(condition, Boolean):
            raise InputError(f"a hypothesis must be a SymPy condition such as x <= 1 or Eq(x, 0), not {condition!r}")
    return {name: formula(condition) for name, condition in named.items()}


def _numbers(expression: Expr, values: Mapping[str, Expr]) -> str:
    return ", ".join(f"{name} = {text(values[name])}" for name in symbols_of(expression))
