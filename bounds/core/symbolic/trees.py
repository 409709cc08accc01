"""Statements and formulas as JSON trees, so that reading one back never parses or runs text."""

from typing import Any

import sympy
from sympy import Expr

from bounds.core.errors import InputError
from bounds.core.symbolic.statement import Statement

_OPERATIONS = {
    operation.__name__: operation
    for operation in (
        *(sympy.Add, sympy.Mul, sympy.Pow, sympy.exp, sympy.log, sympy.Abs, sympy.Max, sympy.Min),
        *(sympy.ceiling, sympy.floor, sympy.And, sympy.Or, sympy.Not),
        *(sympy.Eq, sympy.Ne, sympy.Le, sympy.Lt, sympy.Ge, sympy.Gt),
    )
}
_CONTAINERS = {kind.__name__: kind for kind in (sympy.Sum, sympy.Tuple, sympy.Piecewise)}
_CONSTANTS = {str(each): each for each in (sympy.oo, -sympy.oo, sympy.E, sympy.pi, sympy.true, sympy.false)}
_FORMULAS = ("at_most", "at_least", "failure_probability")


def statement_tree(statement: Statement) -> dict[str, Any]:
    """The mathematical content of a statement, without its prose."""
    return {
        **{name: formula_tree(given) for name in _FORMULAS if (given := getattr(statement, name)) is not None},
        "assuming": {name: formula_tree(condition) for name, condition in statement.assuming.items()},
        "within": [formula_tree(end) for end in statement.within],
        "in_expectation": statement.in_expectation,
    }


def statement_from_tree(tree: dict[str, Any]) -> Statement:
    """The statement that `statement_tree` gave this tree for."""
    low, high = tree["within"]
    return Statement(
        **{name: formula_from_tree(tree[name]) for name in _FORMULAS if name in tree},
        assuming={name: formula_from_tree(condition) for name, condition in tree["assuming"].items()},
        within=(formula_from_tree(low), formula_from_tree(high)),
        in_expectation=bool(tree["in_expectation"]),
    )


def formula_tree(expression: Expr) -> list[Any]:
    """A formula as nested lists, each of which starts with the name of its operation."""
    if expression.is_Symbol:
        return ["Symbol", expression.name]
    if expression.is_Rational:
        return ["Rational", expression.p, expression.q]
    if not expression.args:
        return ["Constant", str(expression)]
    name = "Tuple" if isinstance(expression, sympy.Tuple) else type(expression).__name__
    return [name, *map(formula_tree, expression.args)]


def formula_from_tree(tree: list[Any]) -> Expr:
    """The formula that `formula_tree` gave this tree for. Only the usual operations and constants are read."""
    match tree:
        case ["Symbol", str(name)]:
            return sympy.Symbol(name)
        case ["Rational", int(numerator), int(denominator)] if denominator > 0:
            return sympy.Rational(numerator, denominator)
        case ["Constant", str(name)] if name in _CONSTANTS:
            return _CONSTANTS[name]
        case [str(name), *arguments] if name in _OPERATIONS:
            return _OPERATIONS[name](*map(formula_from_tree, arguments), evaluate=False)
        case [str(name), *arguments] if name in _CONTAINERS:
            return _CONTAINERS[name](*map(formula_from_tree, arguments))
    raise InputError(f"a stored formula cannot use {str(tree)[:60]}; name the claim's own file with --claims")
